package sim

import (
	"hash/fnv"
	"math/rand/v2"
	"strconv"
	"strings"
)

// digest is the same on every machine and in every run.
func digest(texts ...string) uint64 {
	h := fnv.New64a()
	for _, s := range texts {
		_, _ = h.Write([]byte(s)) // a hash never fails
		_, _ = h.Write([]byte{0})
	}
	return h.Sum64()
}

// dice give text that looks random.
type dice struct{ rand.PCG }

func newDice(k key, label string) dice {
	return dice{*rand.NewPCG(k.Origin, digest(label, strconv.Itoa(k.Generation)))}
}

// roll returns a uuid, a byte, or some characters of an alphabet: hex8, UPPER12.
func (d *dice) roll(what string) string {
	const digits, lower, upper = "0123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	name := strings.TrimRight(what, digits)
	alphabet := lower + digits
	switch name {
	case "uuid":
		h := d.roll("hex30")
		return h[:8] + "-" + h[8:12] + "-4" + h[12:15] + "-8" + h[15:18] + "-" + h[18:]
	case "byte":
		return strconv.FormatUint(d.Uint64()%250+4, 10)
	case "hex":
		alphabet = digits + "abcdef"
	case "digits":
		alphabet = digits[1:]
	case "UPPER":
		alphabet = upper + digits
	case "mixed":
		alphabet = lower + upper + digits
	}
	n, _ := strconv.Atoi(what[len(name):])
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[d.Uint64()%uint64(len(alphabet))]
	}
	return string(b)
}
