package sim

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
)

// Resource is something that exists in a Cloud.
type Resource struct {
	Type, PhysicalID string
	// Stack and LogicalID say who made it. One that was planted has only a region and an account.
	Stack     state.Identity
	LogicalID string
	StackTags map[string]string

	Ref, Properties, Outputs value.Value
}

// Snapshot is a snapshot that was taken.
type Snapshot struct {
	ID string
	Of Resource // as it was then
}

// Inventory returns all that exists, sorted by stack name, logical id, type and physical id.
func (c *Cloud) Inventory() []Resource { return c.list(func(*record) bool { return true }) }

// Find returns the resources that were made for a logical id, in the order of [Cloud.Inventory].
func (c *Cloud) Find(logicalID string) []Resource {
	return c.list(func(r *record) bool { return r.LogicalID == logicalID })
}

func (c *Cloud) list(keep func(*record) bool) (all []Resource) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range c.records {
		if keep(r) {
			all = append(all, r.resource())
		}
	}
	slices.SortFunc(all, func(a, b Resource) int {
		return slices.Compare(
			[]string{a.Stack.Name, a.LogicalID, a.Type, a.PhysicalID, a.Stack.Account, a.Stack.Region},
			[]string{b.Stack.Name, b.LogicalID, b.Type, b.PhysicalID, b.Stack.Account, b.Stack.Region})
	})
	return all
}

// Snapshots returns the snapshots that were taken, sorted by id.
func (c *Cloud) Snapshots() (all []Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.snapshots {
		all = append(all, Snapshot{s.ID, s.Of.resource()})
	}
	slices.SortFunc(all, func(a, b Snapshot) int { return strings.Compare(a.ID, b.ID) })
	return all
}

// Plant makes a resource behind every stack's back, to be imported or to be in the way. It reads r's Type and
// Properties and the region and account of its Stack, which default to us-east-1 and 123456789012.
// Like the other ways to tamper, it suffers no fault and leaves no call on record.
func (c *Cloud) Plant(ctx context.Context, r Resource) (Resource, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := placed(state.Identity{Region: r.Stack.Region, Account: r.Stack.Account})
	made, err := c.add(ctx, provider.OpCreate, provider.Request{Stack: at, Type: r.Type, Inputs: r.Properties})
	if err != nil {
		return Resource{}, err
	}
	return made.resource(), nil
}

// Change gives the resource that r names r's Properties, whatever they are, as someone at the console might.
func (c *Cloud) Change(ctx context.Context, r Resource) error {
	return c.tamper(ctx, r, func(old *record) (entry, error) {
		revised, err := c.revise(old, c.kind(r.Type).MarkSecrets(r.Properties))
		return entry{Put: revised}, err
	})
}

// Remove deletes the resource that r names behind its stack's back.
func (c *Cloud) Remove(ctx context.Context, r Resource) error {
	return c.tamper(ctx, r, func(old *record) (entry, error) { return entry{Drop: old.key()}, nil })
}

func (c *Cloud) tamper(ctx context.Context, r Resource, edit func(*record) (entry, error)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	old, err := c.find(provider.Request{Stack: r.Stack, Type: r.Type, PhysicalID: r.PhysicalID, Inputs: r.Properties})
	if err != nil {
		return err
	}
	e, err := edit(old)
	if err != nil {
		return err
	}
	return c.commit(ctx, e)
}

// record is a resource as it is kept. It is never changed once it is in the inventory.
type record struct {
	Origin     uint64 // a digest of the stack, the logical id and the type
	Generation int    // counts the resources of that origin
	Revision   int    // counts the versions of this one

	Type      string
	Stack     state.Identity
	LogicalID string
	StackTags map[string]string `json:",omitzero"`

	ID, Ref, Properties, Outputs value.Value
	Name                         value.Value `json:",omitzero"` // given or generated, if the type has one
}

// key tells records apart without their ids, which may be secret.
type key struct {
	Origin     uint64
	Generation int
}

func (r *record) key() key { return key{r.Origin, r.Generation} }

func (r *record) resource() Resource {
	return Resource{r.Type, r.ID.Text(), r.Stack, r.LogicalID, maps.Clone(r.StackTags), r.Ref, r.Properties, r.Outputs}
}

func originOf(req provider.Request) uint64 {
	return digest(req.Stack.Account, req.Stack.Region, req.Stack.Name, req.LogicalID, req.Type)
}

type snapshot struct {
	ID string
	Of *record
}

// receipt remembers what a token did.
type receipt struct {
	Token  string
	Op     provider.Operation
	Origin uint64 // of the request, which after a move or an import is not the record's
	Record key
	ID     value.Value
	Serial int
}

// entry is one change to the inventory, which happens wholly or not at all.
type entry struct {
	Put      *record   `json:",omitzero"`
	Drop     key       `json:",omitzero"`
	Made     key       `json:",omitzero"` // the latest of its origin
	Snapshot *snapshot `json:",omitzero"`
	Receipt  *receipt  `json:",omitzero"`
}

// address is where a physical id or a name is unique.
type address struct{ resourceType, account, region, text string }

type inventory struct {
	records      map[key]*record
	byID, byName map[address]*record
	made         map[uint64]int // by origin, so that no id comes twice
	snapshots    []*snapshot
	receipts     map[string]*receipt
	remembered   int // how many receipts were left when some were last forgotten
	serial       int
	log          *log // nil in memory
}

func newInventory() inventory {
	return inventory{
		records: map[key]*record{}, byID: map[address]*record{}, byName: map[address]*record{},
		made: map[uint64]int{}, receipts: map[string]*receipt{},
	}
}

func (c *Cloud) receipt(op provider.Operation, req provider.Request, r *record, id value.Value) *receipt {
	if req.Token == "" {
		return nil
	}
	return &receipt{req.Token, op, originOf(req), r.key(), id, c.serial + 1}
}

// commit writes e down, and then applies it.
func (c *Cloud) commit(ctx context.Context, e entry) error {
	if c.log != nil {
		if err := c.write(context.WithoutCancel(ctx), e); err != nil {
			return provider.Errorf(provider.InternalFailure, "%w", err)
		}
	}
	c.apply(e)
	return nil
}

func (c *Cloud) apply(e entry) {
	if e.Put != nil {
		e.Drop, e.Made = e.Put.key(), e.Put.key()
	}
	if old := c.records[e.Drop]; old != nil {
		k := c.kind(old.Type)
		delete(c.records, e.Drop)
		delete(c.byID, k.address(old.Stack, old.ID.Text()))
		delete(c.byName, k.claim(old))
	}
	if r := e.Put; r != nil {
		c.index(r)
	}
	if e.Made != (key{}) {
		c.made[e.Made.Origin] = max(c.made[e.Made.Origin], e.Made.Generation)
	}
	if e.Snapshot != nil {
		c.snapshots = append(c.snapshots, e.Snapshot)
	}
	if e.Receipt != nil {
		c.receipts[e.Receipt.Token], c.serial = e.Receipt, max(c.serial, e.Receipt.Serial)
		if len(c.receipts) >= 2*c.remembered+recentTokens { // so that a search is paid for by the calls since the last
			c.forgetTokens()
			c.remembered = len(c.receipts)
		}
	}
}

func (c *Cloud) index(r *record) {
	k := c.kind(r.Type)
	c.records[r.key()] = r
	if r.ID.Known() { // it is not, if it is sealed with a key that is missing
		c.byID[k.address(r.Stack, r.ID.Text())] = r
	}
	if claim := k.claim(r); claim != (address{}) {
		c.byName[claim] = r
	}
}

// recentTokens is how many tokens are remembered at least, besides those that made something which still exists.
const recentTokens = 1024

func (c *Cloud) forgetTokens() {
	maps.DeleteFunc(c.receipts, func(_ string, r *receipt) bool {
		made := (r.Op == provider.OpCreate || r.Op == provider.OpSnapshot) && c.records[r.Record] != nil
		return !made && r.Serial <= c.serial-recentTokens
	})
}

// entries returns the shortest history that leads to the inventory as it is.
func (c *Cloud) entries() (all []entry) {
	for _, origin := range slices.Sorted(maps.Keys(c.made)) {
		if latest := (key{origin, c.made[origin]}); c.records[latest] == nil {
			all = append(all, entry{Made: latest})
		}
	}
	for _, r := range slices.SortedFunc(maps.Values(c.records), func(a, b *record) int {
		return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Generation, b.Generation))
	}) {
		all = append(all, entry{Put: r})
	}
	for _, s := range c.snapshots {
		all = append(all, entry{Snapshot: s})
	}
	for _, r := range slices.SortedFunc(maps.Values(c.receipts), func(a, b *receipt) int { return a.Serial - b.Serial }) {
		all = append(all, entry{Receipt: r})
	}
	return all
}
