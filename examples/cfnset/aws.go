package main

import (
	"context"
	"errors"
)

func (a *app) openAWS(context.Context) (*backend, error) { return nil, errors.ErrUnsupported }
