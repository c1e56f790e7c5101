package tree

import "strings"

// Call returns {name: argument}.
func Call(name string, argument *Node) *Node {
	n := Map()
	n.members = make([]member, 0, 1)
	return n.Set(name, argument)
}

// Ref returns a Ref to the name.
func Ref(name string) *Node { return Call("Ref", String(name)) }

// GetAtt returns an Fn::GetAtt.
func GetAtt(id, attribute string) *Node { return Call("Fn::GetAtt", Strings(id, attribute)) }

// Sub returns an Fn::Sub of the text, with the variables if there are any.
func Sub(text, variables *Node) *Node {
	if variables.Given() {
		return Call("Fn::Sub", List(text, variables))
	}
	return Call("Fn::Sub", text)
}

// If returns an Fn::If.
func If(condition, then, otherwise *Node) *Node {
	return Call("Fn::If", List(condition, then.OrNull(), otherwise.OrNull()))
}

// When returns v under a condition, and no value otherwise. With no condition, it returns v.
func When(condition, v *Node) *Node {
	if !condition.Given() {
		return v
	}
	return If(condition, v, Ref("AWS::NoValue"))
}

// Function returns the name and the argument of the function that n calls, or "".
func (n *Node) Function() (name string, argument *Node) {
	if n.Len() == 1 {
		if name, argument = n.First(); name == "Ref" || name == "Condition" || strings.HasPrefix(name, "Fn::") {
			return name, argument
		}
	}
	return "", nil
}

// IsDynamic reports whether n's value is settled only later: it calls a function, or is unknown.
func (n *Node) IsDynamic() bool {
	name, _ := n.Function()
	return name != "" || n.IsUnknown()
}

// Argument returns the argument if n calls the named function.
func (n *Node) Argument(function string) *Node {
	if n.Len() != 1 {
		return nil
	}
	return n.Raw(function)
}

// IsNoValue reports whether n is a Ref to AWS::NoValue.
func (n *Node) IsNoValue() bool { return n.Argument("Ref").Is("AWS::NoValue") }

// Target returns the logical id that a Ref or an Fn::GetAtt names, or "".
func (n *Node) Target() string {
	switch name, arg := n.Function(); {
	case name == "Ref" && arg.IsString():
		return arg.Text()
	case name != "Fn::GetAtt":
	case arg.Len() == 2 && arg.Index(0).IsString():
		return arg.Index(0).Text()
	case strings.Count(arg.Text(), ".") == 1:
		id, _, _ := strings.Cut(arg.Text(), ".")
		return id
	}
	return ""
}
