package sam

import (
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// localBucket stands for the bucket that packaging would upload a local artifact to. No bucket can have this name.
const localBucket = "(local artifact)"

var (
	s3URI = regexp.MustCompile(`(?s)^[sS]3://([^/?#\[\]]+)/+([^?#]*)(?:\?([^#]*))?`)
	// slashedReference matches a dynamic reference whose slashes would be taken for those of the URI.
	slashedReference = regexp.MustCompile(`\{\{resolve:(ssm|ssm-secure|secretsmanager):[\w.-]*/[\w./-]*(:\d+)?\}\}`)
)

// location is where an artifact is in S3.
type location struct{ at, bucket, key, version node }

// locate reads a property that names an artifact, with a URI, a map, a local path or nothing.
func (s *scope) locate(v node, name string) location {
	match := s3URI.FindStringSubmatch(v.Text())
	switch {
	case match != nil:
		l := location{at: v, bucket: v.Derive(match[1]), key: v.Derive(match[2])}
		if query, _ := url.ParseQuery(match[3]); len(query["versionId"]) == 1 && query.Get("versionId") != "" {
			l.version = v.Derive(query.Get("versionId"))
		}
		return l
	case v.Get("Bucket").Given() && v.Get("Key").Given():
		return location{v, v.Get("Bucket"), v.Get("Key"), v.Raw("Version")}
	case s.putOff(v, name):
		return location{at: v, bucket: str(localBucket), key: v}
	case v.IsMap():
		s.fail(v, "%s needs a Bucket and a Key; it cannot be a function", name)
	case v == nil || isLocal(v):
		return location{at: v, bucket: str(localBucket), key: s.localArtifact(v, name)}
	default:
		s.fail(v, "%s must be a URI of the form s3://bucket/key, or a map with a Bucket and a Key", name)
	}
	return location{}
}

func isLocal(v node) bool {
	return v.IsString() && !strings.Contains(v.Text(), "://") && !strings.Contains(v.Text(), value.ReferenceStart)
}

// localArtifact returns what stands for an artifact that has yet to be packaged: its path, in one spelling.
func (s *scope) localArtifact(v node, name string) node {
	switch {
	case s.cfg.RefuseLocalArtifacts && v == nil:
		s.fail(nil, "%s is required", name)
	case s.cfg.RefuseLocalArtifacts:
		s.fail(v, "%s is a local path; package the template first", name)
	case v == nil:
		s.note(nil, "%s is left to packaging, so changes to the code are not seen", name)
	default:
		s.noteLocal(v, name)
	}
	return v.Derive(path.Clean(v.Text()))
}

func (s *scope) noteLocal(v node, name string) {
	if isLocal(v) {
		s.note(v, "%s is a local path, so changes to the code in it are not seen", name)
	}
}

// code returns a function's or a layer's artifact as Lambda names it.
func (s *scope) code(v node, name string) node {
	if slashedReference.MatchString(v.Text()) {
		s.fail(v, "%s has a dynamic reference with a slash in it; give a Bucket and a Key instead", name)
		return obj()
	}
	l := s.locate(v, name)
	return obj().At(l.at).Set("S3Bucket", l.bucket).Set("S3Key", l.key).Set("S3ObjectVersion", l.version)
}

// definitionLocation sets in the map to where the DefinitionUri v points, and returns the map.
func (s *scope) definitionLocation(v, to node) node {
	l := s.locate(v.Or(nil), "DefinitionUri")
	return to.At(l.at).Set("Bucket", l.bucket).Set("Key", l.key).Set("Version", l.version)
}
