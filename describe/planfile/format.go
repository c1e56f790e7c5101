package planfile

import (
	"time"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/preproc"
)

// These types are the format. A number that refers to an entry of a table counts from 1, so that 0 is none.

type plan struct {
	Mode       describe.Mode `json:"mode"`
	Applicable bool          `json:"applicable"`
	Complete   bool          `json:"complete"`
	Time       time.Time     `json:"time,omitzero"`
	Requires   []string      `json:"requires,omitzero"`

	Root        *stack       `json:"root"`
	Drift       []drift      `json:"drift,omitzero"`
	Warnings    []warning    `json:"warnings,omitzero"`
	Assumptions []assumption `json:"assumptions,omitzero"`
	Answers     []answer     `json:"answers,omitzero"`
	Prior       *state.Stack `json:"prior,omitzero"`

	Files  []string `json:"files,omitzero"`
	Causes []cause  `json:"causes,omitzero"`
	Chains [][]int  `json:"chains,omitzero"` // each holds only causes that come before the first one that has it
	Types  []facts  `json:"types,omitzero"`
	Shapes []shape  `json:"shapes,omitzero"`
}

// position is a file, a line and a column.
type position [3]int

// noted is a value with what the plain encoding leaves out. Its nodes are counted in document order, and a secret
// or an unknown is one node.
type noted struct {
	Value  value.Value   `json:"value,omitzero"`
	At     []position    `json:"at,omitzero"`     // by node
	Causes map[int][]int `json:"causes,omitzero"` // by node, from 0
}

type cause struct {
	Kind    value.CauseKind `json:"kind"`
	Name    string          `json:"name"`
	Detail  string          `json:"detail,omitzero"`
	At      position        `json:"at,omitzero"`
	Because int             `json:"because,omitzero"` // a chain
}

type stack struct {
	Identity  state.Identity  `json:"identity"`
	Settings  state.Settings  `json:"settings,omitzero"`
	Action    describe.Action `json:"action,omitzero"`
	Deployed  bool            `json:"deployed,omitzero"`
	Resources []resource      `json:"resources,omitzero"`
	Outputs   []output        `json:"outputs,omitzero"`
	Rules     []rule          `json:"rules,omitzero"`
	Before    *side           `json:"before,omitzero"`
	After     *side           `json:"after,omitzero"`
}

type side struct {
	Name             string      `json:"name,omitzero"`
	Template         noted       `json:"template,omitzero"` // left out if it is the deployed one
	Parameters       []parameter `json:"parameters,omitzero"`
	NotificationARNs []string    `json:"notification_arns,omitzero"`
}

type parameter struct {
	Name     string         `json:"name"`
	Type     string         `json:"type"`
	Source   preproc.Source `json:"source"`
	Input    noted          `json:"input,omitzero"`
	Resolved noted          `json:"resolved,omitzero"`
	Value    noted          `json:"value,omitzero"`
	At       position       `json:"at,omitzero"`
}

type rule struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitzero"`
	Holds       noted    `json:"holds,omitzero"`
	At          position `json:"at,omitzero"`
}

type resource struct {
	LogicalID string            `json:"logical_id"`
	Type      string            `json:"type"`
	Action    describe.Action   `json:"action,omitzero"`
	Effect    schema.Effect     `json:"effect,omitzero"`
	Deferred  string            `json:"deferred,omitzero"`
	Otherwise []describe.Action `json:"otherwise,omitzero"`
	MovedFrom string            `json:"moved_from,omitzero"`
	Imported  bool              `json:"imported,omitzero"`
	Deposed   bool              `json:"deposed,omitzero"`
	Opaque    bool              `json:"opaque,omitzero"`
	OnRemove  describe.Disposal `json:"on_remove,omitzero"`
	OnReplace describe.Disposal `json:"on_replace,omitzero"`
	Origin    string            `json:"origin,omitzero"`
	At        position          `json:"at,omitzero"`

	Changes []change    `json:"changes,omitzero"`
	Causes  []int       `json:"causes,omitzero"`
	Before  *definition `json:"before,omitzero"`
	After   *definition `json:"after,omitzero"`
	Same    bool        `json:"same,omitzero"` // before is after
	Facts   int         `json:"facts,omitzero"`
	Prior   int         `json:"prior,omitzero"` // among the deployed stack's resources, and then its deposed ones
	Drift   int         `json:"drift,omitzero"`
	Child   *stack      `json:"child,omitzero"`
}

type definition struct {
	Type                string   `json:"type"`
	Enabled             noted    `json:"enabled,omitzero"`
	Properties          noted    `json:"properties,omitzero"`
	Metadata            noted    `json:"metadata,omitzero"`
	CreationPolicy      noted    `json:"creation_policy,omitzero"`
	UpdatePolicy        noted    `json:"update_policy,omitzero"`
	DeletionPolicy      noted    `json:"deletion_policy,omitzero"`
	UpdateReplacePolicy noted    `json:"update_replace_policy,omitzero"`
	Dependencies        []string `json:"dependencies,omitzero"`
	Imports             noted    `json:"imports,omitzero"`
}

type change struct {
	Path    value.Path    `json:"path"`
	Before  noted         `json:"before,omitzero"`
	After   noted         `json:"after,omitzero"`
	Certain bool          `json:"certain,omitzero"`
	HangsOn noted         `json:"hangs_on,omitzero"`
	Case    string        `json:"case,omitzero"`
	Effect  schema.Effect `json:"effect,omitzero"`
	Reason  string        `json:"reason,omitzero"`
	Causes  []int         `json:"causes,omitzero"`
}

type output struct {
	Name         string          `json:"name"`
	Description  string          `json:"description,omitzero"`
	Action       describe.Action `json:"action,omitzero"`
	Certain      bool            `json:"certain,omitzero"`
	Deferred     string          `json:"deferred,omitzero"`
	Before       noted           `json:"before,omitzero"`
	After        noted           `json:"after,omitzero"`
	BeforeExport noted           `json:"before_export,omitzero"`
	AfterExport  noted           `json:"after_export,omitzero"`
	Causes       []int           `json:"causes,omitzero"`
	At           position        `json:"at,omitzero"`
}

type drift struct {
	Address   string               `json:"address"`
	Deposed   bool                 `json:"deposed,omitzero"`
	Status    describe.DriftStatus `json:"status"`
	Reason    string               `json:"reason,omitzero"`
	Changes   []change             `json:"changes,omitzero"`
	Unchecked []value.Path         `json:"unchecked,omitzero"`
	Applied   *state.Resource      `json:"applied"`
}

type warning struct {
	Code    string   `json:"code"`
	Address string   `json:"address,omitzero"`
	Message string   `json:"message"`
	Fix     string   `json:"fix,omitzero"`
	Details []string `json:"details,omitzero"`
	At      position `json:"at,omitzero"`
}

type assumption struct {
	Kind    describe.AssumptionKind `json:"kind"`
	Subject string                  `json:"subject"`
	Message string                  `json:"message"`
	At      position                `json:"at,omitzero"`
}

type answer struct {
	Query    value.Value `json:"query"` // kind, name, detail, version, region and role
	Value    noted       `json:"value,omitzero"`
	NotFound bool        `json:"not_found,omitzero"`
}

// facts is a resource type as the plan knew it.
type facts struct {
	Type       schema.Type    `json:"facts"`
	Properties map[string]int `json:"properties,omitzero"`
}

type shape struct {
	Kind      schema.ShapeKind `json:"kind,omitzero"`
	Fields    map[string]int   `json:"fields,omitzero"`
	Required  []string         `json:"required,omitzero"`
	Element   int              `json:"element,omitzero"`
	Unordered bool             `json:"unordered,omitzero"`
}

// each converts the items of a list, and keeps nil as it is.
func each[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
