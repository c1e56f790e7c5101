package intrinsic

import (
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

var selectFunc = &Func{
	Name: "Fn::Select", Usage: "[index, list]", MinArgs: 2, MaxArgs: 2, Partial: true,
	Apply: func(_ Env, args []value.Value) (value.Value, error) {
		index, list := args[0], args[1]
		if _, ok := index.Int(); !ok && index.Known() || !isText(index) || !isList(list) {
			return value.Value{}, ErrUsage
		}
		return distribute(list, func(list value.Value) (value.Value, error) { return pick(index, list) })
	},
}

func pick(index, list value.Value) (value.Value, error) {
	i, known := index.Int()
	if list.Kind() != value.KindList {
		if !known || i < 0 {
			return value.Value{}, ErrWait
		}
		return pickFromUnknown(i, list)
	}
	choice := value.Choice{On: index}
	for j, item := range list.Items() {
		switch {
		case item.MayBeAbsent(): // the later items may move up
			return value.Value{}, ErrWait
		case !known:
			choice.Cases = append(choice.Cases, value.Field{Key: strconv.Itoa(j), Value: item})
		case int64(j) == i:
			return item, nil
		}
	}
	if len(choice.Cases) > 0 {
		return value.Choose(choice), nil
	}
	return value.Value{}, fault(ErrOutOfRange, index, "Fn::Select: index %v is outside a list of %d", index, list.Len())
}

// pickFromUnknown returns an item of an unknown list, where more can be told of it than of the list.
func pickFromUnknown(i int64, list value.Value) (value.Value, error) {
	distinct := func(name string, args ...value.Value) (value.Value, error) {
		return value.Apply(value.Call{
			Func: name, Args: append(args, value.Int(i)), Type: value.KindString, Injective: true,
		}), nil
	}
	var items []value.Value
	origin, _ := list.Origin()
	switch call, _ := list.Call(); {
	case origin.Kind == value.OriginKind(QueryZones):
		return distinct("Zone", list)
	case call.Func == "Fn::Cidr" && len(call.Args) == 3: // a subnet is the same however many follow it
		if count, known := call.Args[1].Int(); known && i < count {
			return distinct("Subnet", call.Args[0], call.Args[2])
		}
	case call.Func == commaList:
		items, _ = leadingItems(call.Args[0], ",", true)
	case call.Func == "Fn::Split" && len(call.Args) == 2 && call.Args[0].Text() != "" && call.Args[1].Parts() != nil:
		items, _ = leadingItems(call.Args[1], call.Args[0].Text(), false)
	}
	if i < int64(len(items)) {
		return mark(items[i], []value.Value{list}, true), nil
	}
	return value.Value{}, ErrWait
}

var length = &Func{
	Name: "Fn::Length", Usage: "a list", Result: value.KindNumber, Partial: true,
	Apply: func(_ Env, args []value.Value) (value.Value, error) {
		if !isList(args[0]) {
			return value.Value{}, ErrUsage
		}
		return distribute(args[0], func(list value.Value) (value.Value, error) {
			if list.Kind() != value.KindList || slices.ContainsFunc(slices.Collect(list.Values()), value.Value.MayBeAbsent) {
				return value.Value{}, ErrWait
			}
			return value.Int(list.Len()), nil
		})
	},
}

var cidr = &Func{
	Name: "Fn::Cidr", Usage: "[address block, count from 1 to 256, host bits]", MinArgs: 3, MaxArgs: 3,
	Result: value.KindList,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		count, countOK := args[1].Int()
		hostBits, bitsOK := args[2].Int()
		if !args[0].IsScalar() || !countOK || !bitsOK {
			return value.Value{}, ErrUsage
		}
		block, err := netip.ParsePrefix(args[0].Text())
		if err != nil {
			return value.Value{}, fault(ErrOutOfRange, args[0], "Fn::Cidr: %q is not an address block", args[0])
		}
		width := block.Addr().BitLen()
		spare := int64(width-block.Bits()) - hostBits
		if count < 1 || count > 256 || hostBits < 0 || spare < 0 || count > 1<<min(spare, 8) {
			return value.Value{}, fault(ErrOutOfRange, args[0],
				"Fn::Cidr: %v cannot give %v subnets with %v host bits", args[0], args[1], args[2])
		}
		first := new(big.Int).SetBytes(block.Masked().Addr().AsSlice())
		subnets := make([]string, count)
		for i := range subnets {
			start := new(big.Int).Lsh(big.NewInt(int64(i)), uint(hostBits))
			address := start.Add(start, first).FillBytes(make([]byte, width/8))
			subnets[i] = fmt.Sprintf("%s/%d", spell(address), int64(width)-hostBits)
		}
		return value.Strings(subnets...), env.Spend(len(subnets), 0)
	},
}

// spell writes an address as CloudFormation does, which never shortens IPv6's runs of zeros.
func spell(address []byte) string {
	if len(address) == 4 {
		return netip.AddrFrom4([4]byte(address)).String()
	}
	var groups []string
	for pair := range slices.Chunk(address, 2) {
		groups = append(groups, strconv.FormatUint(uint64(pair[0])<<8|uint64(pair[1]), 16))
	}
	return strings.Join(groups, ":")
}
