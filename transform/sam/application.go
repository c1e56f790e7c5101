package sam

import (
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

type applicationProps struct {
	Location         node `sam:"string|map,required"`
	TemplateUrl      node `sam:"string"` // accepted, and not used
	Parameters       node `sam:"map,pass"`
	NotificationARNs node `sam:"list:string/map,pass"`
	TimeoutInMinutes node `sam:"int,pass"`
	Tags             node `sam:"map"`
}

type repositoryLocation struct {
	ApplicationId, SemanticVersion node `sam:"required"`
}

// lookedUp is the answer of [Config.Applications].
type lookedUp struct {
	url string
	err error
}

// repositoryScheme starts the stand-in for the URL of an application that was not looked up.
const repositoryScheme = "serverlessrepo://"

func expandApplication(s *scope) {
	p, ok := decode[applicationProps](s, "", s.src.props())
	if !ok {
		return
	}
	s.checkReservedTags(p.Tags)
	url, tags := p.Location, createdBy(creatorTag)
	if p.Location.IsMap() {
		l, ok := pick[repositoryLocation](s, "Location", p.Location)
		if !ok {
			return
		}
		id, version := s.resolveMapped(l.ApplicationId.Clone()), s.resolveMapped(l.SemanticVersion.Clone())
		url = s.lookUp(id, version).At(p.Location)
		tags.Set(applicationTag, id).Set(versionTag, version)
	}
	r := s.child(s.id, "AWS::CloudFormation::Stack")
	r.body.SetGiven("DependsOn", s.src.body.Get("DependsOn"))
	pass(p, r.props.Set("TemplateURL", url)).Set("Tags", tagList(tags, p.Tags))
}

// lookUp returns the URL of an application's template, or a stand-in that changes with its id and version.
func (s *scope) lookUp(id, version node) node {
	for _, v := range []node{id, version} {
		if !s.mayWait(v) && (!v.IsString() || !v.Given() || strings.Contains(v.Text(), value.ReferenceStart+"ssm:")) {
			s.fail(v, "Location's ApplicationId and SemanticVersion must be strings, "+
				"or a Ref or Fn::FindInMap that gives one; dynamic references do not work here")
			return nil
		}
	}
	if s.cfg.Applications == nil || id.IsDynamic() || version.IsDynamic() {
		s.note(id, "the application was not looked up, so the resources in it are not seen")
		if id.IsDynamic() || version.IsDynamic() {
			return join("", str(repositoryScheme), id, str("/"), version)
		}
		return id.Derive(repositoryScheme + id.Text() + "/" + version.Text()).Holding(version)
	}
	app := Application{id.Text(), version.Text(), s.cfg.Region, s.cfg.Account, s.cfg.StackName}
	answer, asked := s.applications[app]
	if !asked {
		answer.url, answer.err = s.cfg.Applications(s.ctx, app)
		s.applications[app] = answer
	}
	if answer.err != nil {
		d := s.report(id, "cannot get version %s of the application %s", version, id)
		if !id.IsSecret() && !version.IsSecret() { // the look-up's error may quote them
			d.Message, d.Err = d.Message+": "+answer.err.Error(), answer.err
		}
	}
	return id.Derive(answer.url).Holding(version)
}
