package state

import (
	"fmt"
	"log/slog"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Resource is one deployed resource. Printing, logging or marshalling it never shows a secret id.
type Resource struct {
	LogicalID, Type string
	URN             string
	PhysicalID      string
	// SecretID is set when PhysicalID holds a secret input, and so must be masked and sealed.
	SecretID bool
	Ref      value.Value
	Status   Status

	Inputs                              schema.Definition // as evaluated; secure dynamic references stay text
	Outputs                             value.Value       // a map from attribute name, dots and all, to value
	DeletionPolicy, UpdateReplacePolicy string            // as evaluated; "" if the template gives none
	Dependencies                        []string          // logical ids
	// StackTags are the stack's tags as the provider was last given them, if the type takes tags.
	StackTags map[string]string
	// Attempted holds the properties of an update that failed, which the resource may have taken on in part.
	Attempted value.Value

	Child *Stack // of a nested stack

	sealedID value.Value // stands for PhysicalID while its key is missing
}

// URN names a resource within the stack that has the given id. It stays the same when the resource is replaced.
func URN(stackID, logicalID string) string { return "urn:cfnset:" + stackID + "#" + logicalID }

// ID returns the physical id, marked if it is secret. It is unknown if its key is missing.
func (r *Resource) ID() value.Value {
	switch {
	case r.sealedID.Exists():
		return r.sealedID
	case r.SecretID:
		return value.String(r.PhysicalID).Secret()
	}
	return value.String(r.PhysicalID)
}

// SetID sets PhysicalID and SecretID, in a record that has not been handed out yet.
func (r *Resource) SetID(id value.Value) {
	r.PhysicalID, r.SecretID, r.sealedID = id.Text(), id.HasSecret(), value.Value{}
	if !id.Known() {
		r.PhysicalID, r.sealedID = value.Mask, id
	}
}

// Values returns every value in the record, those of a child stack aside.
func (r *Resource) Values() []value.Value {
	in := r.Inputs
	return []value.Value{
		r.ID(), r.Ref, r.Outputs, r.Attempted, in.Properties, in.Metadata, in.CreationPolicy, in.UpdatePolicy,
	}
}

// String gives the logical id, the type and the physical id.
func (r Resource) String() string { return fmt.Sprintf("%s (%s) %v", r.LogicalID, r.Type, r.ID()) }

// Format prints String's text under every verb.
func (r Resource) Format(f fmt.State, _ rune) { fmt.Fprint(f, r.String()) }

// LogValue gives log/slog String's text.
func (r Resource) LogValue() slog.Value { return slog.StringValue(r.String()) }

// resourceJSON is a Resource with its id as a value, which each encoder masks or seals like any other.
type resourceJSON struct {
	LogicalID           string            `json:"logical_id"`
	Type                string            `json:"type"`
	URN                 string            `json:"urn,omitzero"`
	ID                  value.Value       `json:"physical_id,omitzero"`
	Ref                 value.Value       `json:"ref,omitzero"`
	Status              Status            `json:"status,omitzero"`
	Properties          value.Value       `json:"properties,omitzero"`
	Metadata            value.Value       `json:"metadata,omitzero"`
	CreationPolicy      value.Value       `json:"creation_policy,omitzero"`
	UpdatePolicy        value.Value       `json:"update_policy,omitzero"`
	Outputs             value.Value       `json:"outputs,omitzero"`
	DeletionPolicy      string            `json:"deletion_policy,omitzero"`
	UpdateReplacePolicy string            `json:"update_replace_policy,omitzero"`
	Dependencies        []string          `json:"dependencies,omitempty"`
	StackTags           map[string]string `json:"stack_tags,omitempty"`
	Attempted           value.Value       `json:"attempted,omitzero"`
	Child               *Stack            `json:"child,omitzero"`
}

// MarshalJSON writes the record for people to read, with secrets masked. Use [Marshal] to store it.
func (r Resource) MarshalJSON() ([]byte, error) {
	byName := json.MarshalFunc(func(t *template.Template) ([]byte, error) { return json.Marshal(t.Name()) })
	return json.Marshal(&r, json.Deterministic(true), json.WithMarshalers(byName))
}

// MarshalJSONTo writes the record, leaving its values to the encoder.
func (r *Resource) MarshalJSONTo(enc *jsontext.Encoder) error {
	in := r.Inputs
	return json.MarshalEncode(enc, &resourceJSON{
		r.LogicalID, r.Type, r.URN, r.ID(), r.Ref, r.Status,
		in.Properties, in.Metadata, in.CreationPolicy, in.UpdatePolicy, r.Outputs,
		r.DeletionPolicy, r.UpdateReplacePolicy, r.Dependencies, r.StackTags, r.Attempted, r.Child,
	})
}

// UnmarshalJSONFrom reads what MarshalJSONTo wrote.
func (r *Resource) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var j resourceJSON
	err := json.UnmarshalDecode(dec, &j)
	*r = Resource{
		LogicalID: j.LogicalID, Type: j.Type, URN: j.URN, Ref: j.Ref, Status: j.Status, Outputs: j.Outputs,
		Inputs: schema.Definition{
			Properties: j.Properties, Metadata: j.Metadata, CreationPolicy: j.CreationPolicy, UpdatePolicy: j.UpdatePolicy,
		},
		DeletionPolicy: j.DeletionPolicy, UpdateReplacePolicy: j.UpdateReplacePolicy,
		Dependencies: j.Dependencies, StackTags: j.StackTags, Attempted: j.Attempted, Child: j.Child,
	}
	r.SetID(j.ID)
	return err
}
