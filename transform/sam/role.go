package sam

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/transform/sam/internal/tables"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

const (
	policyVersion = "2012-10-17"
	// anyPartition leaves the partition in an ARN for CloudFormation to fill in.
	anyPartition = "${AWS::Partition}"
)

// localARN returns the text, for an Fn::Sub, of an ARN in the stack's region and account.
func localARN(partition, service, resource string) string {
	return "arn:" + partition + ":" + service + ":${AWS::Region}:${AWS::AccountId}:" + resource
}

func (x *expander) awsPolicy(name string) node {
	return str("arn:" + x.cfg.Partition + ":iam::aws:policy/" + name)
}

func (x *expander) tracingPolicy() string {
	if x.cfg.Partition == "aws" {
		return "AWSXrayWriteOnlyAccess"
	}
	return "AWSXRayDaemonWriteAccess"
}

// allow returns a statement. The action is a string or a list.
func allow(action, resource node) node {
	return obj().Set("Action", action).SetText("Effect", "Allow").Set("Resource", resource.OrNull())
}

func allowAll(resource node, actions ...string) node {
	return allow(tree.Strings(actions...), resource)
}

func document(statements ...node) node { return obj().Set("Statement", list(statements...)) }

func versioned(document node) node { return document.SetText("Version", policyVersion) }

func inlinePolicy(name string, document node) node {
	return obj().At(document).SetText("PolicyName", name).Set("PolicyDocument", document)
}

func trustPolicy(service string) node {
	return versioned(document(obj().Set("Action", tree.Strings("sts:AssumeRole")).SetText("Effect", "Allow").
		Set("Principal", obj().Set("Service", tree.Strings(service+".amazonaws.com")))))
}

// sendPolicy returns the inline policy that lets a role send to a kind of destination, or nil if that takes none.
func sendPolicy(kind, id string, arn node) node {
	var action string
	switch kind {
	case "SQS":
		action = "sqs:SendMessage"
	case "SNS":
		action = "sns:publish"
	case "EventBridge":
		action = "events:PutEvents"
	case "Lambda":
		action = "lambda:InvokeFunction"
	case "StartExecution":
		action = "states:StartExecution"
	case "S3", "S3Bucket":
		objects := join("/", arn.OrNull(), str("*"))
		return inlinePolicy(id+"S3Policy", document(allow(str("s3:PutObject"), objects), allow(str("s3:ListBucket"), arn)))
	default:
		return nil
	}
	return inlinePolicy(id+kind+"Policy", document(allow(str(action), arn)))
}

// queuePolicy adds the policy that lets a principal send to a queue on behalf of one sender.
func (s *scope) queuePolicy(id string, url, arn, principal, sender node) {
	statement := allow(str("sqs:SendMessage"), arn).Set("Principal", principal).
		Set("Condition", obj().Set("ArnEquals", obj().Set("aws:SourceArn", sender)))
	s.child(id, typeQueuePolicy).props.Set("PolicyDocument", versioned(document(statement))).Set("Queues", list(url))
}

// permit adds the permission for a principal to invoke a function.
func (s *scope) permit(id string, function node, principal string) *resource {
	r := s.child(id, typePermission)
	r.props.SetText("Action", "lambda:InvokeFunction").Set("FunctionName", function).SetText("Principal", principal)
	return r
}

// role is an IAM role in the making.
type role struct{ *resource }

// draftRole returns a role that a service may assume, and that is not yet part of the result.
func (s *scope) draftRole(id, service string) role {
	r := s.draft(id, typeRole, s.src.body, inherited)
	r.props.Set("AssumeRolePolicyDocument", trustPolicy(service))
	return role{r}
}

func (r role) attach(arn node) { r.props.Ensure("ManagedPolicyArns", list()).AppendNew(arn) }

func (r role) embed(policy node) {
	if policy != nil {
		r.props.Ensure("Policies", list()).Append(policy)
	}
}

// embedNew is embed, unless the role has a policy with the same document.
func (r role) embedNew(policy node) {
	for _, have := range r.props.Get("Policies").Items() {
		if have.Get("PolicyDocument").Equal(policy.Get("PolicyDocument")) {
			return
		}
	}
	r.embed(policy)
}

// policyKind is what an item of Policies is.
type policyKind int

const (
	policyFaulty policyKind = iota
	policyManaged
	policyDocument
	policyTemplate
)

// grant gives a role the policies of a function or a state machine.
func (s *scope) grant(r role, policies node) {
	r.props.Ensure("ManagedPolicyArns", list())
	if !policies.Given() {
		return
	}
	for i, policy := range policies.AsList().Items() {
		name := r.id + "Policy" + strconv.Itoa(i)
		switch s.kindOfPolicy(policy) {
		case policyManaged:
			r.attach(eachBranch(policy, s.managedPolicy))
		case policyDocument:
			r.embed(eachBranch(policy, func(document node) node { return inlinePolicy(name, document) }))
		case policyTemplate:
			r.embed(eachBranch(policy, func(call node) node { return inlinePolicy(name, s.fillTemplate(call)) }))
		}
	}
}

// eachBranch returns f's answer for v or, if v is an Fn::If, for each of its branches that has a value.
func eachBranch(v node, f func(node) node) node {
	args := v.Argument("Fn::If")
	if args == nil {
		return f(v)
	}
	answers := list()
	for i, branch := range args.Items() {
		if i > 0 && !branch.IsNoValue() {
			branch = f(branch)
		}
		answers.Append(branch)
	}
	return tree.Call("Fn::If", answers).At(v)
}

// ifArguments returns the three arguments of v, or nil if it is no Fn::If. One with others is a mistake.
func (s *scope) ifArguments(v node) node {
	args := v.Argument("Fn::If")
	if args != nil && (!args.IsList() || args.Len() != 3) {
		s.fail(v, "Fn::If takes a condition and two values")
		return nil
	}
	return args
}

func (s *scope) kindOfPolicy(policy node) policyKind {
	if args := s.ifArguments(policy); args != nil {
		then, otherwise := s.kindOfPolicy(args.Index(1)), s.kindOfPolicy(args.Index(2))
		switch {
		case args.Index(1).IsNoValue():
			return otherwise
		case then != otherwise && !args.Index(2).IsNoValue():
			s.fail(policy, "the branches of an Fn::If in Policies must be the same kind of policy")
			return policyFaulty
		}
		return then
	}
	name, _ := policy.First()
	switch {
	case policy.IsString() || policy.IsDynamic():
		return policyManaged
	case policy.Has("Statement"):
		return policyDocument
	case policy.Len() == 1 && tables.PolicyTemplate(name).Exists():
		return policyTemplate
	}
	s.report(policy, "each policy must be a managed policy, a document with a Statement, or a policy template").Hint =
		suggest.Hint(name, slices.Values(slices.Sorted(tables.PolicyTemplateNames())))
	return policyFaulty
}

// managedPolicy returns the ARN for the name of a managed policy. Anything else stays as it is.
func (x *expander) managedPolicy(v node) node {
	if arn := cmp.Or(tables.ManagedPolicy(x.cfg.Partition, v.Text()), x.cfg.ManagedPolicies[v.Text()]); arn != "" {
		return v.Derive(arn)
	}
	return v
}

// fillTemplate returns the document for a call such as {S3ReadPolicy: {BucketName: b}}.
func (s *scope) fillTemplate(call node) node {
	name, args := call.First()
	policy := tables.PolicyTemplate(name)
	if !policy.Exists() {
		s.fail(call, "a policy template cannot be within two Fn::If")
	} else if !args.IsMap() {
		s.fail(args, "the policy template %s takes a map of parameters, even an empty one", name)
	}
	for parameter := range policy.Get("Parameters").Values() {
		if args.IsMap() && !args.Has(parameter.Text()) {
			s.fail(args, "the policy template %s needs the parameter %s", name, parameter.Text())
		}
	}
	return instantiate(policy.Get("Definition"), func(v value.Value) node {
		return args.Raw(v.Get("Ref").Text())
	}).At(call)
}

// instantiate builds a table's pattern anew, with fill's answer in place of each value for which it has one.
func instantiate(pattern value.Value, fill func(value.Value) node) node {
	if n := fill(pattern); n != nil {
		return n
	}
	switch pattern.Kind() {
	case value.KindMap:
		n := obj()
		for key, v := range pattern.Fields() {
			n.Set(key, instantiate(v, fill))
		}
		return n
	case value.KindList:
		n := list()
		for v := range pattern.Values() {
			n.Append(instantiate(v, fill))
		}
		return n
	case value.KindString:
		return str(pattern.Text())
	}
	return tree.From(pattern)
}
