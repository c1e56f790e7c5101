package execute

import (
	"context"
	"errors"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Option changes how an operation is carried out.
type Option func(*config)

type config struct {
	providers   *provider.Registry
	store       *store.Store
	lookups     preproc.Lookups
	functions   *intrinsic.Registry
	parallelism int
	attempts    int
	backoff     time.Duration
	grace       time.Duration
	now         func() time.Time

	listeners  []func(state.Event)
	onProgress func(address, message string)
	hooks      []Hooks

	capabilities                     []string // nil if they are not checked
	noRollback, retainExceptOnCreate bool
	skip                             []string
}

func newConfig(opts []Option) (*config, error) {
	c := &config{parallelism: 32, grace: 30 * time.Second, now: func() time.Time { return time.Now().UTC() }}
	for _, opt := range opts {
		opt(c)
	}
	if c.parallelism < 1 {
		return nil, errors.New("parallelism must be at least 1")
	}
	return c, nil
}

// WithProviders sends calls to the registry's providers. Plan with the same registry, through describe.WithSchemas.
// The default is a new simulated cloud that already has whatever the state holds.
func WithProviders(r *provider.Registry) Option { return func(c *config) { c.providers = r } }

// WithStore locks the stack in s, journals the operation there, and stores its result. The other stacks in s answer
// for exports and their importers. The default is to keep nothing but the [Result].
func WithStore(s *store.Store) Option { return func(c *config) { c.store = s } }

// WithLookup answers for the world outside: secure dynamic references, imports that were missing when the plan was
// made, and the users of exports. The first given is asked first, and the store last.
func WithLookup(l preproc.Lookup) Option { return func(c *config) { c.lookups = append(c.lookups, l) } }

// WithFunctions gives the caller's own intrinsic functions to an operation that has no plan to take them from.
func WithFunctions(r *intrinsic.Registry) Option { return func(c *config) { c.functions = r } }

// WithParallelism bounds how many resources are worked on at once, over all nested stacks. The default is 32.
func WithParallelism(n int) Option { return func(c *config) { c.parallelism = n } }

// WithRetries sets how many retriable errors end a call, and the wait after the first, which then doubles. Zero stands
// for the defaults of [provider.DriveOptions]. The three tries of a delete in a clean-up are that wait apart.
func WithRetries(attempts int, backoff time.Duration) Option {
	return func(c *config) { c.attempts, c.backoff = attempts, backoff }
}

// WithGracePeriod sets how long the operation may go on once its context has ended, to let calls finish and to roll
// back. After that it is interrupted. The default is 30 seconds.
func WithGracePeriod(d time.Duration) Option { return func(c *config) { c.grace = d } }

// WithClock sets the source of the times of events. It must be safe for concurrent use.
func WithClock(now func() time.Time) Option { return func(c *config) { c.now = now } }

// WithEvents calls f with each event as it happens, one at a time. The operation waits for it.
func WithEvents(f func(state.Event)) Option {
	return func(c *config) { c.listeners = append(c.listeners, f) }
}

// WithProgress calls f with what providers say while a call goes on or is retried, which is no event and is not kept.
// It never runs together with itself or with a function given to WithEvents.
func WithProgress(f func(address, message string)) Option {
	return func(c *config) { c.onProgress = f }
}

// WithHooks adds hooks, which run in the order given.
func WithHooks(h Hooks) Option { return func(c *config) { c.hooks = append(c.hooks, h) } }

// Hooks can veto what an operation does, by returning an error. Any may be nil. Those for resources are called from
// many goroutines. None is asked about a rollback, and one may be asked again after a crash.
type Hooks struct {
	// BeforeOperation sees every planned change before the first call. A veto refuses the plan.
	BeforeOperation func(ctx context.Context, stack state.Identity, changes []provider.Change) error
	// BeforeResource sees a change with its values known. A veto fails the resource.
	BeforeResource func(ctx context.Context, address string, change provider.Change) error
	// AfterResource sees what the change left, which is nil after a delete. A veto fails the resource.
	AfterResource func(ctx context.Context, address string, change provider.Change, result *state.Resource) error
	// AfterOperation sees a stack that was created or updated, before any clean-up. A veto rolls it back.
	AfterOperation func(ctx context.Context, result *state.Stack) error
}

// WithCapabilities refuses a plan that needs a capability which is not among these, such as CAPABILITY_IAM.
// Without this option, capabilities are not checked.
func WithCapabilities(granted ...string) Option {
	return func(c *config) { c.capabilities = append(append([]string{}, c.capabilities...), granted...) }
}

// WithoutRollback keeps what succeeded when something fails, and lets independent resources go on. As in AWS, a
// replacement then fails. Afterwards, apply another plan or call [Rollback].
func WithoutRollback() Option { return func(c *config) { c.noRollback = true } }

// WithRetainExceptOnCreate lets a rollback delete what the operation created, even under DeletionPolicy: Retain.
func WithRetainExceptOnCreate() Option { return func(c *config) { c.retainExceptOnCreate = true } }

// WithSkip gives up on resources that have failed, by address. [ContinueRollback] leaves them as they are, and
// destroying a stack in DELETE_FAILED retains them. [Apply] also retains a deposed one that could not be deleted.
func WithSkip(addresses ...string) Option {
	return func(c *config) { c.skip = append(c.skip, addresses...) }
}
