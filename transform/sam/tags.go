package sam

import "github.com/cfnset/cfnset/changeset/value"

const (
	creatorTag     = "lambda:createdBy"
	applicationTag = "serverlessrepo:applicationId"
	versionTag     = "serverlessrepo:semanticVersion"
)

// createdBy returns the tag that says that SAM made a resource.
func createdBy(key string) node { return obj().SetText(key, "SAM") }

// tagList returns the tags of each map in turn as a list of keys and values.
func tagList(maps ...node) node {
	tags := list()
	for _, m := range maps {
		for key, v := range m.Fields() {
			if v.Kind() == value.KindNull {
				v = str("")
			}
			tags.Append(obj().At(v).SetText("Key", key).Set("Value", v))
		}
		if m.IsUnknown() {
			tags.Append(m)
		}
	}
	return tags
}

func (s *scope) checkReservedTags(tags node) {
	for _, key := range []string{creatorTag, applicationTag, versionTag} {
		if tags.Has(key) {
			s.fail(tags.Raw(key), "the tag %s is reserved for SAM", key)
		}
	}
}

// propagateTags gives everything made so far that takes tags the source's tags, in place of any that it has.
func (s *scope) propagateTags(tags, wanted node) {
	if !wanted.Given() || !tags.Given() || !s.afford(len(s.src.made), tags) {
		return
	}
	for _, r := range s.src.made {
		switch r.typ {
		case typeLambda, typeRole, typeQueue, typeTopic, typeTopicRule, typeBucket, typeMachine, typeRestAPI,
			typeStage, typeDomain, typePrivateDomain, typeDomainAccess, typeUsagePlan, typeAPIKey:
			r.props.Set("Tags", tagList(tags))
		}
	}
}
