package sam

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type domainProps struct {
	DomainName, CertificateArn node `sam:"required"`

	EndpointConfiguration, IpAddressType, SecurityPolicy, EndpointAccessMode, Policy node
	OwnershipVerificationCertificateArn, MutualTlsAuthentication, BasePath           node

	Route53, AccessAssociation node `sam:"map,literal"`
}

// cloudFrontZone is the hosted zone of every edge-optimized endpoint.
const cloudFrontZone = "Z2FDTNDATAQYW2"

// domain is an API's custom domain name.
type domain struct {
	*scope
	*domainProps
	name *resource
}

// readDomain starts on a custom domain of one of the endpoint types, and returns nil if there is none to go on with.
func (s *scope) readDomain(config node, typ, prefix string, endpoints ...string) *domain {
	if config == nil {
		return nil
	}
	p, ok := pick[domainProps](s, "Domain", config)
	if !ok {
		return nil
	}
	d := &domain{scope: s.part(s.id, "Domain", config), domainProps: p}
	d.name = d.child(prefix+digest(p.DomainName), typ)
	d.name.props.Set("DomainName", p.DomainName)
	d.noteGuess(p.DomainName, "the domain name")
	if typ != typePrivateDomain {
		config.SetText("ApiDomainName", d.name.id) // both of these reach a REST API's deployment hash
		p.EndpointConfiguration = config.Ensure("EndpointConfiguration", str("REGIONAL"))
		d.name.props.Set("MutualTlsAuthentication", d.mutualTLS())
	}
	d.oneOf(p.EndpointConfiguration, "EndpointConfiguration", endpoints...)
	return d
}

func (d *domain) mutualTLS() node {
	config := d.MutualTlsAuthentication
	if !d.expectGiven(config, "MutualTlsAuthentication", "map") {
		return nil
	}
	known := []string{"TruststoreUri", "TruststoreVersion"}
	others := slices.DeleteFunc(config.SortedKeys(), func(key string) bool { return slices.Contains(known, key) })
	if len(others) > 0 {
		d.fail(config, "MutualTlsAuthentication takes %s, not %s", strings.Join(known, " and "), strings.Join(others, ","))
	}
	return obj().At(config).SetGiven(known[0], config.Get(known[0])).SetGiven(known[1], config.Get(known[1]))
}

// basePaths returns the paths that the API is mapped at. Nil stands for the root.
func (d *domain) basePaths() []node {
	if d.putOff(d.BasePath, "BasePath") || !d.BasePath.Given() || !d.BasePath.IsString() && !d.BasePath.IsList() {
		return []node{nil}
	}
	var paths []node
	for _, path := range d.BasePath.AsList().Items() {
		if !d.putOff(path, "a BasePath") && d.expect(path, "each BasePath", "string") {
			paths = append(paths, path)
		}
	}
	return paths
}

func (a restAPI) addDomain() {
	typ, prefix := typeDomain, "ApiGatewayDomainName"
	private := a.Domain.Get("EndpointConfiguration").Is("PRIVATE")
	if private {
		typ, prefix = typePrivateDomain, "ApiGatewayDomainNameV2"
	}
	d := a.readDomain(a.Domain, typ, prefix, "EDGE", "REGIONAL", "PRIVATE")
	if d == nil {
		return
	}
	certificate := "CertificateArn"
	if d.EndpointConfiguration.Is("REGIONAL") {
		certificate = "Regional" + certificate
	}
	endpoint := obj().Set("Types", list(d.EndpointConfiguration)).SetGiven("IpAddressType", d.IpAddressType)
	d.name.props.Set(certificate, d.CertificateArn).Set("EndpointConfiguration", endpoint).
		SetGiven("SecurityPolicy", d.SecurityPolicy).SetGiven("EndpointAccessMode", d.EndpointAccessMode)
	d.setOwnOption(private)
	a.mapBasePaths(d)
	if private && d.AccessAssociation != nil {
		endpoint := d.AccessAssociation.Get("VpcEndpointId")
		d.child("DomainNameAccessAssociation"+digest(list(endpoint.OrNull(), str(d.name.id))), typeDomainAccess).props.
			Set("DomainNameArn", d.name.ref()).SetText("AccessAssociationSourceType", "VPCE").
			Set("AccessAssociationSource", endpoint)
	}
	d.addRecords(a.recordSets)
}

func (a restAPI) mapBasePaths(d *domain) {
	typ, key := typeBasePath, "DomainName"
	if d.name.typ == typePrivateDomain {
		typ, key = typePrivateBasePath, "DomainNameArn"
	}
	normalize := trueUnlessSet(a.Domain, "NormalizeBasePath")
	for _, path := range d.basePaths() {
		id := a.id + alphanumeric(idText(path)) + "BasePathMapping"
		if path != nil && normalize {
			path = path.Derive(alphanumeric(path.Text()))
		}
		d.child(id, typ).props.Set("BasePath", path).Set(key, d.name.ref()).
			Set("RestApiId", tree.Ref(a.id)).Set("Stage", tree.Ref(a.stageID(a.StageName)))
	}
}

// setOwnOption sets what only a private domain has, or only a public one.
func (d *domain) setOwnOption(private bool) {
	set := func(name string, v node, allowed bool) {
		d.name.props.SetGiven(name, v)
		if v.Given() && !allowed {
			d.fail(v, "with this EndpointConfiguration, the domain name %s takes no %s", d.name.id, name)
		}
	}
	set("Policy", d.Policy, private)
	set("OwnershipVerificationCertificateArn", d.OwnershipVerificationCertificateArn, !private)
}

var mappingKey = regexp.MustCompile(`^[\w/-]*$`)

// addV2Domain adds the custom domain of an HTTP or a WebSocket API.
func (s *scope) addV2Domain(config, tags node, stage *resource, recordSets map[string]*resource) {
	d := s.readDomain(config, typeV2Domain, "ApiGatewayDomainNameV2", "REGIONAL")
	if d == nil {
		return
	}
	d.name.props.Set("Tags", tags).Set("DomainNameConfigurations", list(obj().
		Set("CertificateArn", d.CertificateArn).Set("EndpointType", d.EndpointConfiguration).
		SetGiven("OwnershipVerificationCertificateArn", d.OwnershipVerificationCertificateArn).
		SetGiven("SecurityPolicy", d.SecurityPolicy)))
	for _, path := range d.basePaths() {
		if !mappingKey.MatchString(path.Text()) {
			d.fail(path, "a BasePath may hold only letters, digits, /, - and _")
		}
		props := d.child(s.id+alphanumeric(idText(path))+"ApiMapping", "AWS::ApiGatewayV2::ApiMapping").props.
			Set("ApiId", tree.Ref(s.id)).Set("DomainName", d.name.ref()).Set("Stage", stage.ref())
		if path != nil {
			props.Set("ApiMappingKey", path.Derive(strings.Trim(path.Text(), "/")))
		}
	}
	d.addRecords(recordSets)
}

// addRecords adds the domain's records to its hosted zone's group among those given, or to a group of its own.
func (d *domain) addRecords(groups map[string]*resource) {
	if d.Route53 == nil {
		return
	}
	zoneID, zoneName := d.Route53.Get("HostedZoneId"), d.Route53.Get("HostedZoneName")
	if zoneID == nil && zoneName == nil {
		d.fail(d.Route53, "Route53 needs a HostedZoneId or a HostedZoneName")
		return
	}
	zone, separate := zoneID.Or(zoneName), d.Route53.Get("SeparateRecordSetGroup")
	if d.name.typ == typeV2Domain {
		if zoneID != nil {
			zoneName = nil
		}
	} else if d.expectGiven(separate, "Route53.SeparateRecordSetGroup", "bool") {
		zone, groups = list(zone, d.DomainName), map[string]*resource{}
	}
	id := "RecordSetGroup" + digest(zone)
	d.noteGuess(zone, "the record set group")
	if groups[id] == nil {
		groups[id] = d.draft(id, "AWS::Route53::RecordSetGroup", d.src.body, inherited)
		groups[id].props.Set("HostedZoneId", zoneID).Set("HostedZoneName", zoneName).Set("RecordSets", list())
	}
	records, target := d.add(groups[id]).props.Get("RecordSets"), d.aliasTarget()
	add := func(kind string) {
		records.Append(obj().At(d.Route53).Set("Name", d.DomainName).SetText("Type", kind).Set("AliasTarget", target).
			Set("Region", d.Route53.Get("Region")).Set("SetIdentifier", d.Route53.Get("SetIdentifier")))
	}
	add("A")
	if d.Route53.Get("IpV6").IsTrue() {
		add("AAAA")
	}
}

func (d *domain) aliasTarget() node {
	zone, name := tree.GetAtt(d.name.id, "RegionalHostedZoneId"), tree.GetAtt(d.name.id, "RegionalDomainName")
	switch d.EndpointConfiguration.Text() {
	case "EDGE":
		zone = str(cloudFrontZone)
		name = d.Route53.Ensure("DistributionDomainName", tree.GetAtt(d.name.id, "DistributionDomainName"))
	case "PRIVATE":
		zone, name = d.Route53.Get("VpcEndpointHostedZoneId"), d.Route53.Get("VpcEndpointDomainName")
	}
	return obj().Set("EvaluateTargetHealth", d.Route53.Get("EvaluateTargetHealth")).
		Set("HostedZoneId", zone.OrNull()).Set("DNSName", name.OrNull())
}
