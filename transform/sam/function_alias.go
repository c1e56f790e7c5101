package sam

import (
	"regexp"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

var (
	aliasName  = regexp.MustCompile(`^[\w-]*[A-Za-z_-][\w-]*$`)
	aliasInIDs = strings.NewReplacer("-", "D", "_", "U")
)

func (f *function) addAlias() {
	name := f.resolve(f.AutoPublishAlias)
	var suffix string
	switch {
	case f.mayWait(name):
		suffix = f.pendingAlias(name)
	case !name.IsString():
		f.fail(f.AutoPublishAlias, "AutoPublishAlias must be a string, or a Ref to a parameter")
	case !aliasName.MatchString(name.Text()):
		f.fail(f.AutoPublishAlias, "AutoPublishAlias may hold only letters, digits, - and _, and not digits alone")
	default:
		suffix = aliasInIDs.Replace(idText(name))
	}
	s := f.from(f.AutoPublishAlias)
	version := f.addVersion(s)
	f.alias = s.child(f.id+"Alias"+suffix, typeAlias)
	f.alias.props.Set("Name", name).Set("FunctionName", f.lambda.ref()).
		Set("FunctionVersion", tree.GetAtt(version.id, "Version")).
		SetGiven("ProvisionedConcurrencyConfig", f.ProvisionedConcurrencyConfig)
}

// addVersion adds a version whose logical id changes with the function's code, so that each change publishes one.
func (f *function) addVersion(s *scope) *resource {
	hash := f.codeHash()
	code := f.resolve(f.lambda.props.Get("Code"))
	if hash == "" {
		hash = digest(f.published(code))
		f.noteGuess(code, "the version")
	}
	version := s.child(f.id+"Version"+hash, typeVersion)
	version.props.Set("FunctionName", f.lambda.ref()).Set("Description", f.VersionDescription).
		Set("FunctionScalingConfig", f.FunctionScalingConfig)
	policy := "Retain"
	if f.CapacityProviderConfig != nil {
		policy = "Delete"
	}
	version.body.Ensure("DeletionPolicy", f.VersionDeletionPolicy.Or(str(policy)))
	return version
}

// codeHash returns the start of AutoPublishCodeSha256, or "". It goes into the description too,
// since Lambda publishes a version only when something has changed.
func (f *function) codeHash() string {
	if !f.AutoPublishCodeSha256.Given() {
		return ""
	}
	hash, description := f.resolve(f.AutoPublishCodeSha256), f.resolve(f.Description)
	text := idText(hash)
	if f.mayWait(hash) {
		text = digest(hash)
		f.noteGuess(hash, "the version")
	} else if !hash.IsString() {
		text = ""
		f.fail(f.AutoPublishCodeSha256, "AutoPublishCodeSha256 must be a string, or a Ref to a parameter")
	}
	switch {
	case !description.Given():
		description = hash
	case description.IsString() && hash.IsString():
		description = description.Derive(description.Text() + " " + hash.Text()).Holding(hash)
	default:
		description = join(" ", description, hash)
	}
	f.lambda.props.Set("Description", description)
	return text[:min(len(text), shortDigest)]
}

// published returns what a new version is published for.
func (f *function) published(code node) node {
	if f.AutoPublishAliasAllProperties.Given() {
		all := f.lambda.props.Shallow()
		for _, layer := range f.Layers.Items() {
			if src := f.sources[layer.Target()]; src != nil && src.props().Get("PublishLambdaVersion").Given() {
				all.Set(src.id, src.props())
			}
		}
		return all
	}
	some := code.Shallow().Update(f.Environment).SetGiven("MemorySize", f.MemorySize)
	if f.Environment.IsUnknown() {
		some.Set("Variables", f.Environment)
	}
	if on := f.SnapStart.Raw("ApplyOn"); on != nil && !on.Is("None") {
		some.Set("SnapStart", f.SnapStart)
	}
	return some
}
