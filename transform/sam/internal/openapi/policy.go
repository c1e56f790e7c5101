package openapi

import (
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

const policyKey = "x-amazon-apigateway-policy"

// AddPolicy adds the statements that a ResourcePolicy's allow and deny lists make for a path.
func (d *REST) AddPolicy(rules, path, stage *tree.Node) {
	resources := d.resourcesOf(path, stage)
	statement := func(effect string, principal node) node {
		return tree.LegacyMap().SetText("Effect", effect).SetText("Action", "execute-api:Invoke").
			Set("Resource", resources.Clone()).Set("Principal", principal)
	}
	accounts := func(key, effect string) {
		list := rules.Get(key)
		if !list.Given() {
			return
		}
		if !list.IsList() && !list.IsMap() && !list.IsUnknown() {
			d.report(list, "a ResourcePolicy's %s must be a list", key)
		}
		d.addStatements(statement(effect, tree.Map().Set("AWS", list.Clone().AsList())), true)
	}
	denyIf := func(operator string, test node) {
		if test.Given() {
			deny := statement("Deny", tree.String("*")).Set("Condition", tree.Map().Set(operator, test))
			d.addStatements(tree.List(statement("Allow", tree.String("*")), deny), false)
		}
	}
	accounts("AwsAccountWhitelist", "Allow")
	accounts("AwsAccountBlacklist", "Deny")
	denyIf("NotIpAddress", addressTest(rules.Get("IpRangeWhitelist")))
	denyIf("IpAddress", addressTest(rules.Get("IpRangeBlacklist")))
	denyIf("StringEquals", d.vpcTest(rules, "Blacklist"))
	denyIf("StringNotEquals", d.vpcTest(rules, "Whitelist"))
	d.root.Set(policyKey, d.policy)
}

// AddCustomStatements adds a ResourcePolicy's own statements.
func (d *REST) AddCustomStatements(rules *tree.Node) {
	if statements := rules.Get("CustomStatements"); statements.Given() {
		d.addStatements(statements.Clone(), false)
		d.root.Set(policyKey, d.policy)
	}
}

func (d *REST) resourcesOf(path, stage node) node {
	resources := tree.List()
	for _, item := range d.pathItems(path) {
		for method := range item.Fields() {
			arn := path.Derive("execute-api:/${__Stage__}/" + Verb(method) + Wildcard(path.Text()))
			resources.Append(tree.Sub(arn, tree.Map().Set("__Stage__", stage.OrNull())))
		}
	}
	return resources
}

func addressTest(ranges node) node {
	if !ranges.Given() {
		return nil
	}
	return tree.Map().Set("aws:SourceIp", ranges.Clone().AsList())
}

// vpcTest gathers the VPCs and endpoints that one kind of list names, by their ids or through functions.
func (d *REST) vpcTest(rules node, kind string) node {
	ids := rules.Get("SourceVpc" + kind)
	vpcs, endpoints := tree.List(), tree.List()
	for _, id := range spread(ids).Items() {
		switch {
		case !id.IsString():
			d.report(id, "SourceVpc%[1]s takes only strings; put functions in IntrinsicVpc%[1]s or IntrinsicVpce%[1]s", kind)
		case strings.HasPrefix(id.Text(), "vpc-"):
			vpcs.Append(id)
		case strings.HasPrefix(id.Text(), "vpce-"):
			endpoints.Append(id)
		}
	}
	test := tree.LegacyMap().SetGiven("aws:SourceVpc", vpcs).SetGiven("aws:SourceVpce", endpoints)
	for _, what := range []string{"Vpc", "Vpce"} {
		if more := rules.Get("Intrinsic" + what + kind); more != nil {
			test.Ensure("aws:Source"+what, tree.List()).Extend(spread(more.Clone()))
		}
	}
	if !test.Get("aws:SourceVpc").Given() && !test.Get("aws:SourceVpce").Given() {
		return nil
	}
	return test
}

// spread returns the items that AWS's transform finds in what should be a list: of a map, its keys.
func spread(v node) node {
	if !v.IsMap() {
		return v.AsList()
	}
	keys := tree.List()
	for key := range v.Fields() {
		keys.Append(v.Key(key))
	}
	return keys
}

// addStatements adds a statement, or a list of them. The first keeps its form; later ones make the policy's a list.
func (d *REST) addStatements(statements node, repeat bool) {
	d.expectMap(d.policy, policyKey)
	have := d.policy.SetText("Version", "2012-10-17").Get("Statement")
	if have == nil {
		d.policy.Set("Statement", statements)
		return
	}
	have = have.AsList()
	if d.statements == nil {
		d.statements = map[string]bool{}
		for _, statement := range have.Items() {
			d.statements[statement.Canonical()] = true
		}
	}
	for _, statement := range statements.AsList().Items() {
		if text := statement.Canonical(); repeat || !d.statements[text] {
			d.statements[text] = true
			have.Append(statement)
		}
	}
	d.policy.Set("Statement", have)
}
