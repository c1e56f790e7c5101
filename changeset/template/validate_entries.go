package template

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
)

var (
	parameterKeys = []string{
		"Type", "Default", "Description", "NoEcho", "AllowedValues", "AllowedPattern", "ConstraintDescription",
		"MinLength", "MaxLength", "MinValue", "MaxValue",
	}
	// itemTypes are the types of parameter that List<> takes.
	itemTypes = []string{
		"String", "Number", "AWS::EC2::AvailabilityZone::Name", "AWS::EC2::Image::Id", "AWS::EC2::Instance::Id",
		"AWS::EC2::KeyPair::KeyName", "AWS::EC2::SecurityGroup::GroupName", "AWS::EC2::SecurityGroup::Id",
		"AWS::EC2::Subnet::Id", "AWS::EC2::Volume::Id", "AWS::EC2::VPC::Id", "AWS::Route53::HostedZone::Id",
	}
	otherTypes   = []string{"CommaDelimitedList", "AWS::SSM::Parameter::Name"}
	resourceKeys = []string{
		"Type", "Properties", "Condition", "DependsOn", "Metadata", "DeletionPolicy", "UpdateReplacePolicy",
		"CreationPolicy", "UpdatePolicy", "Version", "Description",
	}
	deletionPolicies = []string{"Delete", "Retain", "RetainExceptOnCreate", "Snapshot"}
	replacePolicies  = []string{"Delete", "Retain", "Snapshot"}
	outputKeys       = []string{"Value", "Description", "Export", "Condition"}
	ruleKeys         = []string{"RuleCondition", "Assertions"}
)

// entry checks one member of a section.
func (c *checker) entry(section, name string, v value.Value) {
	switch section {
	case "Parameters":
		c.name(name, v)
		c.parameter(name, v)
	case "Rules":
		c.rule(v)
	case "Mappings":
		c.name(name, v)
		c.mapping(v)
	case "Conditions":
		c.condition(v)
	case "Resources":
		c.name(name, v)
		c.resource(v)
	case "Outputs":
		c.name(name, v)
		c.output(v)
	}
}

func (c *checker) parameter(name string, v value.Value) {
	if c.root.Get("Resources").Get(name).Exists() {
		c.report(ErrInvalidName, v, "", fmt.Sprintf("%q names both a parameter and a resource", name), "")
	}
	if !c.is(ErrInvalidParameter, v, value.KindMap) {
		return
	}
	c.require(ErrInvalidParameter, v, "Type")
	c.each(v, func(key string, member value.Value) {
		switch {
		case !slices.Contains(parameterKeys, key):
			if !c.macro {
				c.unknownKey(ErrInvalidParameter, member, "a key of a parameter", key, parameterKeys)
			}
		case key == "AllowedValues":
			if c.is(ErrInvalidParameter, member, value.KindList) {
				c.eachItem(member, func(item value.Value) { c.is(ErrInvalidParameter, item, value.KindString) })
			}
		case !c.is(ErrInvalidParameter, member, value.KindString):
		case key == "Type":
			c.parameterType(member)
		case strings.HasPrefix(key, "Min") || strings.HasPrefix(key, "Max"):
			if _, ok := member.Float(); !ok {
				c.report(ErrInvalidParameter, member, "", "must be a number", "")
			}
		}
	})
}

func (c *checker) parameterType(v value.Value) {
	stored, _ := unwrap(v.Text(), "AWS::SSM::Parameter::Value<")
	item, list := unwrap(stored, "List<")
	if slices.Contains(itemTypes, item) || !list && slices.Contains(otherTypes, item) {
		return
	}
	var candidates []string
	for _, known := range slices.Concat(itemTypes, otherTypes) {
		candidates = append(candidates, strings.Replace(v.Text(), item, known, 1))
	}
	word := v.String()
	c.report(ErrInvalidParameter, v, word, fmt.Sprintf("%q is not a type of parameter", word),
		suggest.Hint(word, slices.Values(candidates)))
}

// unwrap returns what lies between the opening and a final >, or else the whole text.
func unwrap(text, opening string) (inner string, ok bool) {
	if strings.HasPrefix(text, opening) && strings.HasSuffix(text, ">") {
		return text[len(opening) : len(text)-1], true
	}
	return text, false
}

func (c *checker) rule(v value.Value) {
	if !c.is(ErrStructure, v, value.KindMap) {
		return
	}
	c.require(ErrStructure, v, "Assertions")
	c.each(v, func(key string, member value.Value) {
		switch {
		case key == "RuleCondition":
			c.condition(member)
		case key != "Assertions":
			c.unknownKey(ErrStructure, member, "a key of a rule", key, ruleKeys)
		case c.is(ErrStructure, member, value.KindList):
			c.eachItem(member, c.assertion)
		}
	})
}

func (c *checker) assertion(v value.Value) {
	if !c.is(ErrStructure, v, value.KindMap) {
		return
	}
	c.require(ErrStructure, v, "Assert")
	c.each(v, func(key string, member value.Value) {
		if key == "Assert" { // templates that AWS publishes have stray keys beside it
			c.condition(member)
		}
	})
}

func (c *checker) condition(v value.Value) {
	if _, literal := v.Bool(); !literal && c.is(ErrMalformedIntrinsic, v, value.KindMap) && v.Len() != 1 {
		c.report(ErrMalformedIntrinsic, v, "", "a condition must be one function, such as Fn::Equals", "")
	}
}

func (c *checker) mapping(v value.Value) {
	if !c.is(ErrInvalidMapping, v, value.KindMap) {
		return
	}
	c.each(v, func(_ string, row value.Value) {
		if !c.is(ErrInvalidMapping, row, value.KindMap) {
			return
		}
		c.each(row, func(_ string, cell value.Value) {
			if cell.Kind() == value.KindMap && !awaitsMacro(cell) {
				c.report(ErrInvalidMapping, cell, "",
					"must be a string or a list; a mapping has two levels of keys and no functions", "")
			}
		})
	})
}

func (c *checker) resource(v value.Value) {
	if !c.is(ErrInvalidResource, v, value.KindMap) {
		return
	}
	c.require(ErrInvalidResource, v, "Type")
	serverless := strings.HasPrefix(v.Get("Type").Text(), "AWS::Serverless::")
	c.each(v, func(key string, member value.Value) {
		switch key {
		case "Type":
			if c.is(ErrInvalidResource, member, value.KindString) && serverless && !c.serverless {
				c.needs(member, member.String(), Serverless)
			}
		case "Properties", "CreationPolicy", "UpdatePolicy":
			c.is(ErrInvalidResource, member, value.KindMap)
		case "Condition", "DependsOn":
			c.names(key, member)
		case "DeletionPolicy":
			c.policy(member, deletionPolicies)
		case "UpdateReplacePolicy":
			c.policy(member, replacePolicies)
		case "Metadata", "Version", "Description":
		default:
			if key != "Connectors" && key != "IgnoreGlobals" || !c.serverless && !serverless {
				c.unknownKey(ErrInvalidResource, member, "a key of a resource", key, resourceKeys)
			}
		}
	})
}

// names checks a resource's Condition or DependsOn.
func (c *checker) names(key string, v value.Value) {
	switch {
	case key == "DependsOn" && v.Kind() == value.KindList:
		c.eachItem(v, func(item value.Value) { c.names("", item) })
	case !c.extensions || !IsCall(v):
		c.is(ErrInvalidResource, v, value.KindString)
	}
}

func (c *checker) policy(v value.Value, words []string) {
	if !IsCall(v) {
		c.oneOf(ErrInvalidResource, v, words)
	}
}

// IsCall reports whether v is written as a function: a map whose one key is Ref or starts with Fn::.
func IsCall(v value.Value) bool {
	key := v.Field(0).Key
	return v.Len() == 1 && (key == "Ref" || strings.HasPrefix(key, "Fn::"))
}

func (c *checker) output(v value.Value) {
	if !c.is(ErrInvalidOutput, v, value.KindMap) {
		return
	}
	c.require(ErrInvalidOutput, v, "Value")
	c.each(v, func(key string, member value.Value) {
		switch key {
		case "Value", "Description", "Condition":
			if !IsCall(member) || key == "Condition" && !c.extensions {
				c.is(ErrInvalidOutput, member, value.KindString)
			}
		case "Export":
			if !IsCall(member) && c.is(ErrInvalidOutput, member, value.KindMap) {
				c.require(ErrInvalidOutput, member, "Name")
			}
		default:
			c.unknownKey(ErrInvalidOutput, member, "a key of an output", key, outputKeys)
		}
	})
}
