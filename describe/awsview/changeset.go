package awsview

// ChangeSet is the answer of DescribeChangeSet.
type ChangeSet struct {
	Changes             []Change    `json:"Changes"`
	ChangeSetName       string      `json:"ChangeSetName"`
	ChangeSetID         string      `json:"ChangeSetId"`
	StackID             string      `json:"StackId"`
	StackName           string      `json:"StackName"`
	Parameters          []Parameter `json:"Parameters,omitempty"`
	ExecutionStatus     string      `json:"ExecutionStatus"` // AVAILABLE or UNAVAILABLE
	Status              string      `json:"Status"`          // CREATE_COMPLETE or FAILED
	StatusReason        string      `json:"StatusReason,omitempty"`
	NotificationARNs    []string    `json:"NotificationARNs"`
	Capabilities        []string    `json:"Capabilities"`
	Tags                []Tag       `json:"Tags,omitempty"`
	ParentChangeSetID   string      `json:"ParentChangeSetId,omitempty"`
	RootChangeSetID     string      `json:"RootChangeSetId,omitempty"`
	IncludeNestedStacks bool        `json:"IncludeNestedStacks"`

	// Nested holds the change sets that Changes name by ChangeSetID. AWS gives each in a call of its own.
	Nested []*ChangeSet `json:"-"`
}

// Change is one entry of a change set.
type Change struct {
	Type           string         `json:"Type"` // always Resource
	ResourceChange ResourceChange `json:"ResourceChange"`
}

// ResourceChange is what happens to one resource.
type ResourceChange struct {
	// PolicyAction is Delete, Retain or Snapshot, with ReplaceAnd before it in a replacement.
	PolicyAction       string   `json:"PolicyAction,omitempty"`
	Action             string   `json:"Action"` // Add, Modify, Remove or Dynamic
	LogicalResourceID  string   `json:"LogicalResourceId"`
	PhysicalResourceID string   `json:"PhysicalResourceId,omitempty"`
	ResourceType       string   `json:"ResourceType"`
	Replacement        string   `json:"Replacement,omitempty"` // True, False or Conditional
	Scope              []string `json:"Scope"`
	Details            []Detail `json:"Details"`
	ChangeSetID        string   `json:"ChangeSetId,omitempty"`
	BeforeContext      string   `json:"BeforeContext,omitempty"` // JSON text
	AfterContext       string   `json:"AfterContext,omitempty"`
}

// Detail is one reason why one part of a resource changes.
type Detail struct {
	Target     Target `json:"Target"`
	Evaluation string `json:"Evaluation"` // Static or Dynamic
	// ChangeSource is DirectModification, ParameterReference, ResourceReference, ResourceAttribute or Automatic.
	ChangeSource  string `json:"ChangeSource"`
	CausingEntity string `json:"CausingEntity,omitempty"`
}

// Target is the part of a resource that changes. The fields from Path on come only with property values.
type Target struct {
	Attribute           string  `json:"Attribute"`
	Name                string  `json:"Name,omitempty"`
	RequiresRecreation  string  `json:"RequiresRecreation"` // Never, Conditionally or Always
	Path                string  `json:"Path,omitempty"`
	BeforeValue         *string `json:"BeforeValue,omitzero"`
	AfterValue          *string `json:"AfterValue,omitzero"`
	AttributeChangeType string  `json:"AttributeChangeType,omitempty"` // Add, Remove or Modify
}

// Parameter is the value of a parameter. It has none if the plan does not know it.
type Parameter struct {
	ParameterKey   string  `json:"ParameterKey"`
	ParameterValue *string `json:"ParameterValue,omitzero"`
	ResolvedValue  *string `json:"ResolvedValue,omitzero"`
}

// Tag is one of a stack's tags.
type Tag struct {
	Key   string `json:"Key"`
	Value string `json:"Value"`
}

// KnownAfterApply is AWS's word for a value that only executing will tell.
const KnownAfterApply = "{{changeSet:KNOWN_AFTER_APPLY}}"

// The words that the rules turn on.
const (
	add, modify, remove          = "Add", "Modify", "Remove"
	static, dynamic              = "Static", "Dynamic"
	never, conditionally, always = "Never", "Conditionally", "Always"
	inPlace, mayReplace, replace = "False", "Conditional", "True"
	direct                       = "DirectModification"
	properties                   = "Properties"
)
