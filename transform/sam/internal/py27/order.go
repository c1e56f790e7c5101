// Package py27 reproduces the two habits of Python 2.7 that SAM's logical ids still depend on: the order of a
// dictionary's keys, and the way that values print.
package py27

import "slices"

const (
	minSlots  = 8
	largeSize = 50000 // past this, a table grows more slowly

	// mostCopies bounds how often a table is rebuilt, since doing so for each new key takes quadratic time.
	// It takes an event to cause that, and AWS refuses a stack long before it has so many.
	mostCopies = 1024

	empty   = 0
	removed = -1
)

// Order is the hash table of a dictionary, without its content. Keys are numbered from 0 as they are added.
// The zero Order is empty.
type Order struct {
	hashes     []uint64
	slots      []int32 // empty, removed, or a key's number plus one
	size, fill int     // fill counts removed slots too
	copies     int
	scratch    []int32
}

func hash(key string) uint64 {
	var h, length uint64
	for _, r := range key {
		if length++; length == 1 {
			h = uint64(r) << 7
		}
		h = 1000003*h ^ uint64(r)
	}
	return h ^ length
}

// Add adds a key that is not there yet.
func (o *Order) Add(key string) {
	if o.slots == nil {
		o.reset(0)
	}
	o.hashes = append(o.hashes, hash(key))
	o.insert(int32(len(o.hashes) - 1))
}

// Remove takes a key out. Its slot stays marked, and its number is not used again.
func (o *Order) Remove(key int) {
	if i := slices.Index(o.slots, int32(key+1)); i >= 0 {
		o.slots[i] = removed
		o.size--
	}
}

// Reserve makes room as dict.update does before it takes n keys, whether or not they are new.
func (o *Order) Reserve(n int) {
	if n > 0 && (o.fill+n)*3 >= max(len(o.slots), minSlots)*2 {
		o.resize((o.size + n) * 2)
	}
}

// Keys returns the keys' numbers in the order of iteration.
func (o *Order) Keys() []int32 { return o.appendKeys(make([]int32, 0, o.size)) }

// Clone returns an independent table in the same state.
func (o *Order) Clone() *Order {
	return &Order{
		hashes: slices.Clone(o.hashes), slots: slices.Clone(o.slots), size: o.size, fill: o.fill, copies: o.copies,
	}
}

// Copy makes o what dict.copy returns.
func (o *Order) Copy() {
	if o.copies++; o.copies > mostCopies {
		return
	}
	keys := o.Keys()
	o.reset(0)
	o.Reserve(len(keys))
	o.insertAll(keys)
}

// DeepCopy makes o what that many rounds of copy.deepcopy return. Each round may move keys that collide, but the
// orders soon repeat, so whole cycles are skipped.
func (o *Order) DeepCopy(rounds int) {
	if o.copies += min(rounds, 1); o.copies > mostCopies {
		return
	}
	var keys, mark []int32
	for since, span := 0, 1; rounds > 0; rounds-- {
		keys = o.appendKeys(keys[:0])
		if since++; mark != nil && slices.Equal(keys, mark) {
			rounds = (rounds-1)%since + 1
			since = 0
		} else if since >= span && rounds > 2 {
			mark, since, span = append(mark[:0], keys...), 0, span*2
		}
		o.reset(0)
		o.insertAll(keys)
	}
}

func (o *Order) appendKeys(keys []int32) []int32 {
	keys = slices.Grow(keys, o.size)
	for _, slot := range o.slots {
		if slot > empty {
			keys = append(keys, slot-1)
		}
	}
	return keys
}

// reset empties the table, leaving it more than the given number of slots.
func (o *Order) reset(above int) {
	n := minSlots
	for n <= above {
		n *= 2
	}
	o.slots = slices.Grow(o.slots[:0], n)[:n]
	clear(o.slots)
	o.size, o.fill = 0, 0
}

func (o *Order) resize(above int) {
	o.scratch = o.appendKeys(o.scratch[:0])
	o.reset(above)
	for _, key := range o.scratch {
		o.place(key)
	}
}

func (o *Order) insertAll(keys []int32) {
	for _, key := range keys {
		o.insert(key)
	}
}

func (o *Order) insert(key int32) {
	o.place(key)
	switch {
	case o.fill*3 < len(o.slots)*2:
	case o.size > largeSize:
		o.resize(o.size * 2)
	default:
		o.resize(o.size * 4)
	}
}

// place puts a key in the first slot of its probe sequence that holds no other.
func (o *Order) place(key int32) {
	perturb, mask := o.hashes[key], uint64(len(o.slots)-1)
	i := perturb & mask
	for ; o.slots[i] > empty; perturb >>= 5 {
		i = (i*5 + perturb + 1) & mask
	}
	if o.slots[i] == empty {
		o.fill++
	}
	o.slots[i] = key + 1
	o.size++
}
