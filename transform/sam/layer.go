package sam

import (
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

type layerProps struct {
	LayerName                                   node `sam:"string|map,pass"`
	Description, LicenseInfo                    node `sam:"string,pass"`
	CompatibleArchitectures, CompatibleRuntimes node `sam:"list:string/map,pass"`
	ContentUri                                  node `sam:"string|map"`
	RetentionPolicy                             node `sam:"string"`
	PublishLambdaVersion                        node `sam:"bool,global"`
}

// expandLayer adds a layer version whose logical id changes with it, so that older versions can be kept.
func expandLayer(s *scope) {
	if _, ok := decode[layerProps](s, "", s.src.props()); !ok {
		return
	}
	resolved, parameters := obj(), list()
	for key, v := range s.src.props().Fields() {
		switch key {
		case "LayerName", "Description", "LicenseInfo", "RetentionPolicy":
			if v.Given() {
				v = s.resolve(v)
				s.expect(v, key, "string|map")
				parameters.Append(v)
			}
		}
		if v.Kind() != value.KindNull {
			resolved.Set(key, v)
		}
	}
	if s.src.failed {
		return
	}
	p, _ := decode[layerProps](s, "", resolved)
	hashed := obj().SetText("Type", typeLayer).SetGiven("DependsOn", s.src.body.Get("DependsOn")).
		Set("Condition", s.src.body.Raw("Condition")).Set("UpdatePolicy", s.src.body.Raw("UpdatePolicy"))
	id := s.id + digest(obj().Set(s.id, hashed.Set("Properties", resolved)))
	s.noteGuess(parameters, "the layer")
	s.renamed[s.id] = id

	s = s.part(id, "layer "+id, s.at)
	r := s.child(id, "AWS::Lambda::LayerVersion")
	r.body.SetGiven("DependsOn", s.src.body.Get("DependsOn")).Set("DeletionPolicy", s.retention(p.RetentionPolicy)).
		Ensure("DeletionPolicy", str("Retain"))
	pass(p, r.props).Set("LayerName", p.LayerName.Or(str(s.src.id))).Set("Content", s.code(p.ContentUri, "ContentUri"))
	for _, architecture := range p.CompatibleArchitectures.AsList().Items() {
		if !architecture.IsDynamic() {
			s.oneOf(architecture, "each of CompatibleArchitectures", "x86_64", "arm64")
		}
	}
}

func (s *scope) retention(policy node) node {
	for _, option := range []string{"Retain", "Delete"} {
		if strings.EqualFold(policy.Text(), option) {
			return str(option).At(policy)
		}
	}
	if policy != nil && !s.putOff(policy, "RetentionPolicy") {
		s.fail(policy, "RetentionPolicy must be Retain or Delete, or a Ref to a parameter that is")
	}
	return nil
}
