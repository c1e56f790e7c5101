package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// Type holds the facts about one resource type. Only Name is required. Treat a Type as read-only once it is in a
// Source. Its methods also work on a nil *Type, which stands for a type that nothing is known about.
//
// Paths start below Properties unless a field says otherwise, and "*" in a path stands for every item of a list.
type Type struct {
	Name string

	// Properties gives the shape of each property that a template may set. When it is nil, any property is accepted.
	Properties map[string]*Shape `json:"-"`
	Required   []string          `json:",omitempty"`

	CreateOnly   []value.Path `json:",omitempty"` // a change replaces the resource
	Conditional  []value.Path `json:",omitempty"` // a change may replace it
	Interrupting []value.Path `json:",omitempty"` // a change pauses its service
	NotUpdatable []value.Path `json:",omitempty"` // a change fails
	WriteOnly    []value.Path `json:",omitempty"` // a read never returns these
	ReadOnly     []value.Path `json:",omitempty"` // only the service sets these
	Secret       []value.Path `json:",omitempty"` // passwords, keys and tokens
	Lowercased   []value.Path `json:",omitempty"` // the service stores these in lower case
	Rewritten    []value.Path `json:",omitempty"` // the service may return these in some other, equivalent form

	Rules  []Rule      `json:",omitempty"` // effects that depend on values
	Limits []ListLimit `json:",omitempty"` // what one update may do to a list

	Attributes []Attribute `json:",omitempty"`
	// OpenAttributes holds prefixes, such as "Outputs.", under which any name is an attribute.
	OpenAttributes []string `json:",omitempty"`
	// Identifier names the properties or attributes whose values, joined by "|", identify the resource to Cloud
	// Control. A nested one is written with dots.
	Identifier []string `json:",omitempty"`
	// Ref names those that make up the value of Ref, joined by "|" with any that is unset left out. When it is empty,
	// Ref gives an id that no attribute repeats.
	Ref []string `json:",omitempty"`
	// RefMoves is set when an in-place update can change Ref, as when it holds a revision number.
	RefMoves bool `json:",omitempty"`
	// ARN is the form of the resource's ARN, with ${Partition}, ${Region}, ${Account} and the service's own variables.
	ARN string `json:",omitempty"`

	NameProperty string   `json:",omitempty"` // the create-only property that gives a fixed name
	NameScope    []string `json:",omitempty"` // other properties within which the name is unique, such as a parent's id
	SharedName   bool     `json:",omitempty"` // two resources can have one name, as the revisions of a family do

	TagProperty string  `json:",omitempty"`
	TagForm     TagForm `json:",omitempty"`

	DeleteFirst bool `json:",omitempty"` // a replacement deletes the old resource before it creates the new one
	Stateful    bool `json:",omitempty"` // it holds data that is lost with it
	Snapshots   bool `json:",omitempty"` // it supports the Snapshot policy
	// SnapshotByDefault makes Snapshot the default DeletionPolicy, except while the property SnapshotUnless is set.
	SnapshotByDefault bool   `json:",omitempty"`
	SnapshotUnless    string `json:",omitempty"`

	Permissions []Permission `json:",omitempty"`
	IAM         bool         `json:",omitempty"` // deploying it needs an IAM capability; see [Type.Capability]

	// Nested marks a nested stack, which an update never replaces.
	Nested bool `json:",omitempty"`
	// Custom marks a custom resource: it takes any property, has any attribute, and any update may replace it.
	Custom bool `json:",omitempty"`
	// OutsideCloudControl is a hint that Cloud Control cannot manage the type. AWS's own answer is the last word.
	OutsideCloudControl bool `json:",omitempty"`
	// Partial names the properties for which it is not known what is write-only and which lists are unordered.
	Partial []string `json:",omitempty"`
}

// TagForm is how a type spells its tags.
type TagForm string

// The forms of tags.
const (
	TagList        TagForm = "list"         // [{Key, Value}]
	TagMap         TagForm = "map"          // {key: value}
	TagAutoScaling TagForm = "auto-scaling" // [{Key, Value, PropagateAtLaunch}]
)

// Permission says where a type keeps something that grants access. Use [Select] to find the values.
type Permission struct {
	Kind PermissionKind
	// Path leads to one policy document, one policy ARN or one rule. It is empty when the properties are the rule.
	Path value.Path `json:",omitempty"`
}

// PermissionKind is what stands at the path of a [Permission].
type PermissionKind string

// The kinds of permission. A policy document may be an object or JSON text.
const (
	IdentityPolicy PermissionKind = "identity-policy"
	ResourcePolicy PermissionKind = "resource-policy"
	TrustPolicy    PermissionKind = "trust-policy"
	ManagedPolicy  PermissionKind = "managed-policy" // the ARN of an attached policy
	Grant          PermissionKind = "grant"          // an object that allows one Action to one Principal
	IngressRule    PermissionKind = "ingress-rule"
	EgressRule     PermissionKind = "egress-rule"
)

// IsModule reports whether a type's name is that of a registry module, which stands for resources of its own.
func IsModule(name string) bool { return strings.HasSuffix(name, "::MODULE") }

// SSMValue returns the attribute that a look-up of an SSM parameter reads, if the type's resources are such
// parameters, and otherwise "".
func (t *Type) SSMValue() string {
	if t == nil || t.Name != "AWS::SSM::Parameter" {
		return ""
	}
	return "Value"
}

// Fingerprint is a digest of all the facts. It is the same for equal facts, on any machine, and empty for nil.
func (t *Type) Fingerprint() string {
	if t == nil {
		return ""
	}
	sum := sha256.Sum256([]byte(t.Record()))
	return hex.EncodeToString(sum[:16])
}

// Shape is the shape of the whole Properties object, or nil when any is accepted.
func (t *Type) Shape() *Shape {
	if t == nil || t.Properties == nil {
		return nil
	}
	return &Shape{Kind: ShapeObject, Fields: t.Properties, Required: t.Required}
}

// HasProperty reports whether a template may set the top-level property.
func (t *Type) HasProperty(name string) bool {
	if t == nil {
		return false
	}
	_, listed := t.Properties[name]
	return listed || t.Custom || t.Properties == nil
}
