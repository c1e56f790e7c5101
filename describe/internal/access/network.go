package access

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

const anywhere = "0.0.0.0/0"

var protocolNames = map[string]string{"1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}

var peers = [...]string{
	"CidrIp", "CidrIpv6", "SourcePrefixListId", "SourceSecurityGroupId", "SourceSecurityGroupName",
	"DestinationPrefixListId", "DestinationSecurityGroupId",
}

// network reads a security group's rule. Its traffic is the action, its group the resource and its peer the principal.
func (r *reader) network(kind schema.PermissionKind, v value.Value, when string) {
	traffic := r.term(v.Get("IpProtocol"), when)
	if name := protocolNames[traffic.text]; name != "" {
		traffic.text = name
	}
	if traffic.text = strings.ToLower(traffic.text); traffic.text == "-1" {
		traffic.text = "all traffic"
	}
	if !v.Get("IpProtocol").HasSecret() {
		traffic.shown = traffic.text
	}
	if from, to := r.term(v.Get("FromPort"), ""), r.term(v.Get("ToPort"), ""); v.Get("FromPort").Exists() &&
		traffic.text != "all traffic" && from.text != "-1" {
		traffic.text, traffic.shown = traffic.text+" "+from.text, traffic.shown+" "+from.shown
		if to.text != from.text {
			traffic.text, traffic.shown = traffic.text+"-"+to.text, traffic.shown+"-"+to.shown
		}
	}
	var others []term
	for _, name := range peers {
		others = append(others, r.terms(v.Get(name), "")...)
	}
	groups := append(r.terms(v.Get("GroupId"), ""), r.terms(v.Get("GroupName"), "")...)
	r.add(Rule{kind: kind}, []term{traffic}, groups, others)
}

// carries reports whether all the traffic of b is within that of a.
func carries(a, b string) bool {
	outer, outerPorts, limited := strings.Cut(a, " ")
	inner, innerPorts, _ := strings.Cut(b, " ")
	if a == "all traffic" || outer == inner && !limited {
		return true
	}
	low, high, okOuter := portRange(outerPorts)
	from, to, okInner := portRange(innerPorts)
	return outer == inner && (outer == "tcp" || outer == "udp") && okOuter && okInner && low <= from && to <= high
}

func portRange(text string) (from, to int, ok bool) {
	if !strings.Contains(text, "-") {
		text += "-" + text
	}
	_, err := fmt.Sscanf(text+"\n", "%d-%d\n", &from, &to)
	return from, to, err == nil
}

// encloses reports whether the block of addresses b lies within a.
func encloses(a, b string) bool {
	outer, errOuter := netip.ParsePrefix(a)
	inner, errInner := netip.ParsePrefix(b)
	if errInner != nil {
		return a == anywhere // a group, a prefix list, or a block that is not known
	}
	return errOuter == nil && outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}
