package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// recordedAccount is what the account held at one step.
type recordedAccount struct {
	SSM                  map[string]struct{ Versions []string }
	Secrets, S3, Exports map[string]string
	ExportsAtExecute     map[string]string `json:"exports_at_execute"`
	Macros               []recordedCall
}

func (a recordedAccount) lookup(in state.Identity) preproc.Lookup {
	account := preproc.Account{Exports: a.Exports, Secrets: map[string]string{}, SSM: map[string]string{}, Complete: true}
	partition, _ := intrinsic.Partition(in.Region)
	for name, text := range a.Secrets {
		arn := fmt.Sprintf("arn:%s:secretsmanager:%s:%s:secret:%s", partition, in.Region, in.Account, name)
		account.Secrets[name], account.Secrets[arn] = text, text
	}
	for name, parameter := range a.SSM {
		for i, text := range parameter.Versions {
			account.SSM[name], account.SSM[fmt.Sprintf("%s:%d", name, i+1)] = text, text
		}
	}
	for _, zone := range "abcdef" {
		account.Zones = append(account.Zones, in.Region+string(zone))
	}
	return account
}

// recordedS3 stands for S3, and holds text by URL.
type recordedS3 map[string]string

func (s recordedS3) Fetch(ctx context.Context, from string, location value.Value) (string, []byte, error) {
	url := location.Text()
	if text, ok := s[url]; ok {
		return url, []byte(text), nil
	}
	objects := fstest.MapFS{}
	for url, text := range s {
		objects["s3/"+strings.TrimPrefix(url, "s3://")] = &fstest.MapFile{Data: []byte(text)}
	}
	if path, ok := strings.CutPrefix(url, "s3://"); ok {
		bucket, _, _ := strings.Cut(path, "/")
		if _, err := objects.Stat("s3/" + bucket); err != nil {
			return "", nil, fmt.Errorf("S3 bucket [%s] does not exist.", bucket) // the service's words
		}
	}
	// An object also has https URLs.
	return transform.Files{FS: objects, Prefixes: map[string]string{"s3://": "s3"}}.Fetch(ctx, from, location)
}

type recordedCall struct {
	Name, Status string
	Params       any
	Returned     value.Value
	ErrorMessage string `json:"error_message"`
	Crashes      bool
}

// recordedMacros answers each call of a macro with the next entry.
type recordedMacros struct {
	left []recordedCall
	errs []error
}

func (m *recordedMacros) options() (all []describe.Option) {
	for _, call := range m.left {
		all = append(all, describe.WithTransform(call.Name, transform.Macro(m.answer)))
	}
	return all
}

func (m *recordedMacros) answer(_ context.Context, req transform.Request) (value.Value, error) {
	if len(m.left) == 0 {
		m.errs = append(m.errs, fmt.Errorf("the macro %s is called once too often", req.TransformID))
		return req.Fragment, nil
	}
	call := m.left[0]
	if m.left = m.left[1:]; req.TransformID != req.AccountID+"::"+call.Name {
		m.errs = append(m.errs, fmt.Errorf("the macro %s is called, want %s", req.TransformID, call.Name))
	} else if call.Params != nil {
		m.errs = append(m.errs, within("params of "+call.Name, labels{}.match(asJSON(req.Params.Reveal()), call.Params)))
	}
	if call.Crashes {
		panic("the macro crashes")
	}
	if !strings.EqualFold(call.Status, "success") {
		return value.Value{}, errors.New(call.ErrorMessage)
	}
	return call.Returned, nil
}

// finished returns what was wrong with the calls, and names one that was never made.
func (m *recordedMacros) finished() error {
	if len(m.left) > 0 {
		return errors.Join(append(m.errs, fmt.Errorf("the macro %s is never called", m.left[0].Name))...)
	}
	return errors.Join(m.errs...)
}
