package provider_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
)

// plain is a provider with no optional ability.
type plain func(context.Context, provider.Request) (provider.Result, error)

func (p plain) Create(ctx context.Context, req provider.Request) (provider.Result, error) {
	return p(ctx, req)
}
func (p plain) Delete(ctx context.Context, req provider.Request) (provider.Result, error) {
	return p(ctx, req)
}

type answer struct {
	provider.Result
	err error
}

// script gives the answers in turn, and the last one for good. It notes each call's token and callback.
func script(calls *[]string, answers ...answer) plain {
	return func(_ context.Context, req provider.Request) (provider.Result, error) {
		a := answers[min(len(*calls), len(answers)-1)]
		*calls = append(*calls, req.Token+req.Callback.Text())
		return a.Result, a.err
	}
}

func made(id string) answer  { return answer{Result: provider.Result{PhysicalID: id}} }
func fails(err error) answer { return answer{err: err} }

func busy(id string) answer {
	return answer{Result: provider.Result{
		PhysicalID: id, Progress: &provider.Progress{Callback: value.String("+"), Delay: time.Minute},
	}}
}

func TestDrive(t *testing.T) {
	over := &provider.Error{Code: provider.Throttling, Outcome: provider.OutcomeFailed}
	for _, tc := range []struct {
		name      string
		answers   []answer
		calls, id string
		code      provider.Code
		unsettled bool
	}{
		{"success", []answer{made("a")}, "1", "a", "", false},
		{"polling keeps the token and an early id", []answer{busy("a"), busy(""), {}}, "1 1+ 1+", "a", "", false},
		{"a certain failure takes a new token", []answer{fails(provider.Throttling), made("a")}, "1 2", "a", "", false},
		{"a lost answer keeps the token", []answer{fails(provider.NetworkFailure), made("a")}, "1 1", "a", "", false},
		{
			"throttling after a lost answer settles nothing",
			[]answer{fails(provider.NetworkFailure), fails(provider.Throttling), made("a")}, "1 1 1", "a", "", false,
		},
		{"a throttled poll goes on", []answer{busy(""), fails(provider.Throttling), made("a")}, "1 1+ 1+", "a", "", false},
		{"an operation that is over starts afresh", []answer{busy(""), fails(over), made("a")}, "1 1+ 2", "a", "", false},
		{"what was made is not made again", []answer{busy("a"), fails(over), {}}, "1 1+ 1+", "a", "", false},
		{"retries run out", []answer{fails(provider.ResourceConflict)}, "1 2 3", "", provider.ResourceConflict, false},
		{"lost for good", []answer{fails(provider.NetworkFailure)}, "1 1 1", "", provider.NetworkFailure, true},
		{"an id outlives an error", []answer{busy("a"), fails(errors.New("no"))}, "1 1+", "a", provider.GeneralServiceException, false},
		{"a wrapped code", []answer{fails(fmt.Errorf("x: %w", provider.AccessDenied))}, "1", "", provider.AccessDenied, false},
		{"another's id is dropped", []answer{busy("theirs"), fails(provider.AlreadyExists)}, "1 1+", "", provider.AlreadyExists, false},
		{"no id", []answer{{}}, "1", "", provider.InternalFailure, false},
		{
			"an unknown output", []answer{{Result: provider.Result{PhysicalID: "a", Ref: value.Unknown(value.Origin{})}}},
			"1", "a", provider.InternalFailure, false,
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var calls []string
				tokens := 1
				got, err := provider.Drive(
					t.Context(),
					script(&calls, tc.answers...),
					provider.OpCreate,
					provider.Request{Token: "1"},
					provider.DriveOptions{
						Attempts: 3,
						NewToken: func() (string, error) { tokens++; return fmt.Sprint(tokens), nil },
					},
				)
				if strings.Join(calls, " ") != tc.calls || got.PhysicalID != tc.id || provider.CodeOf(err) != tc.code ||
					provider.Unsettled(err) != tc.unsettled {
					t.Errorf("calls %q, id %q, error %v, unsettled %v", calls, got.PhysicalID, err, provider.Unsettled(err))
				}
				if err == nil && (got.Ref.Text() != tc.id || got.Outputs.Kind() != value.KindMap) {
					t.Errorf("Ref %v, outputs %v", got.Ref, got.Outputs)
				}
			})
		})
	}
}

func TestThrottlingDoesNotSettleAResumedCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls []string
		p, req := script(&calls, fails(provider.Throttling), made("a")), provider.Request{Token: "1"}
		_, err := provider.Drive(t.Context(), p, provider.OpCreate, req, provider.DriveOptions{Resumed: true})
		if err != nil || strings.Join(calls, " ") != "1 1" {
			t.Errorf("%v after the calls %q", err, calls)
		}
	})
}

func TestDriveWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var waits []time.Duration
		start, throttled := time.Now(), fails(provider.Throttling)
		_, err := provider.Drive(
			t.Context(),
			script(new([]string), busy("a"), throttled, throttled, answer{}),
			provider.OpCreate,
			provider.Request{},
			provider.DriveOptions{Backoff: time.Second, Progress: func(r provider.Result) error {
				waits = append(waits, r.Progress.Delay)
				return nil
			}},
		)
		if err != nil || len(waits) != 3 || waits[0] != time.Minute || waits[1] < time.Second || waits[1] >= 2*time.Second ||
			waits[2] < 2*time.Second || time.Since(start) != waits[0]+waits[1]+waits[2] {
			t.Errorf("%v after waits of %v, in %v", err, waits, time.Since(start))
		}
	})
}

func TestDriveStopsUnsettled(t *testing.T) {
	full := errors.New("the journal is full")
	for _, tc := range []struct {
		name   string
		answer answer
		opts   provider.DriveOptions
		want   error
	}{
		{"cancelled", busy("a"), provider.DriveOptions{}, context.DeadlineExceeded},
		{"progress is refused", busy("a"), provider.DriveOptions{Progress: func(provider.Result) error { return full }}, full},
		{"no token", fails(provider.Throttling), provider.DriveOptions{NewToken: func() (string, error) { return "", full }}, full},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
				defer cancel()
				got, err := provider.Drive(
					ctx,
					script(new([]string), tc.answer),
					provider.OpCreate,
					provider.Request{},
					tc.opts,
				)
				if !errors.Is(err, tc.want) || !provider.Unsettled(err) || got.PhysicalID != tc.answer.PhysicalID {
					t.Errorf("got %v, %v", got, err)
				}
			})
		})
	}
}

func TestDriveHidesSecretsEvenInAPanic(t *testing.T) {
	p := plain(func(_ context.Context, req provider.Request) (provider.Result, error) {
		panic(fmt.Sprintf("%s or %[1]q", req.Inputs.Get("Key").Text()))
	})
	req := provider.Request{Inputs: value.Map().With("Key", value.String("hun\"ter").Secret())}
	_, err := provider.Drive(t.Context(), p, provider.OpCreate, req, provider.DriveOptions{})
	want := `the provider panicked: **** or "****"`
	if fmt.Sprint(err) != want || !errors.Is(err, provider.InternalFailure) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestDriveOtherOperations(t *testing.T) {
	gone, req := script(new([]string), fails(provider.NotFound)), provider.Request{PhysicalID: "a"}
	if _, err := provider.Drive(t.Context(), gone, provider.OpDelete, req, provider.DriveOptions{}); err != nil {
		t.Errorf("deleting what is gone: %v", err)
	}
	if _, err := provider.Drive(
		t.Context(),
		gone,
		provider.OpUpdate,
		req,
		provider.DriveOptions{},
	); !errors.Is(
		err,
		provider.InvalidRequest,
	) {
		t.Errorf("an ability that is missing: %v", err)
	}
}
