package sam

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// trigger is a type of resource that names the functions that it invokes, so that an event has to amend it.
type trigger struct {
	typ        string
	properties []string // all that the transform knows
}

var (
	bucketTrigger = trigger{typeBucket, strings.Fields(`AbacStatus AccelerateConfiguration AccessControl
		AnalyticsConfigurations BucketEncryption BucketName BucketNamePrefix BucketNamespace CorsConfiguration
		IntelligentTieringConfigurations InventoryConfigurations LifecycleConfiguration LoggingConfiguration
		MetadataConfiguration MetadataTableConfiguration MetricsConfigurations NotificationConfiguration
		ObjectLockConfiguration ObjectLockEnabled OwnershipControls PublicAccessBlockConfiguration
		ReplicationConfiguration Tags VersioningConfiguration WebsiteConfiguration`)}
	userPoolTrigger = trigger{"AWS::Cognito::UserPool", strings.Fields(`AccountRecoverySetting AdminCreateUserConfig
		AliasAttributes AutoVerifiedAttributes DeletionProtection DeviceConfiguration EmailAuthenticationMessage
		EmailAuthenticationSubject EmailConfiguration EmailVerificationMessage EmailVerificationSubject EnabledMfas
		LambdaConfig MfaConfiguration Policies Schema SmsAuthenticationMessage SmsConfiguration SmsVerificationMessage
		UserAttributeUpdateSettings UserPoolAddOns UserPoolName UserPoolTags UserPoolTier UsernameAttributes
		UsernameConfiguration VerificationMessageTemplate WebAuthnFactorConfiguration WebAuthnRelyingPartyID
		WebAuthnUserVerification`)}
)

// amend has change edit the resource that the property v refers to. Mistakes in that scope name the resource.
func (e event) amend(v node, name string, t trigger, change func(s *scope, src *source)) {
	src := e.sources[v.Get("Ref").Text()]
	if src == nil {
		e.fail(v, "%s must be a Ref to an %s in this template", name, t.typ)
		return
	}
	s := e.part(src.id, src.id, src.body)
	if src.typ != t.typ {
		s.fail(v, "it must be an %s", t.typ)
	}
	if !src.body.Has("Properties") || t.typ != typeBucket {
		src.body.Ensure("Properties", obj())
	}
	if !s.expect(src.body.Raw("Properties"), "Properties", "map") {
		return
	}
	change(s, src)
	r := s.peer(src.id, t.typ, src.body)
	r.amends = true
	for key, v := range src.props().Fields() {
		if e.cfg.Strict && !slices.Contains(t.properties, key) {
			s.fail(v, "%s is not a property that the transform knows", key)
		}
		if v.Kind() != value.KindNull {
			r.props.Set(key, v)
		}
	}
	r.props.At(src.props())
}

type s3Props struct {
	Bucket node `sam:"string,required"`
	Events node `sam:"string|list:string,literal,required"`
	Filter node `sam:"map:string"`
}

func (e event) s3(p *s3Props) {
	permission := e.permitService("s3", nil)
	permission.props.Set("SourceAccount", tree.Ref("AWS::AccountId"))
	e.amend(p.Bucket, "Bucket", bucketTrigger, func(s *scope, bucket *source) {
		s.awaitPermission(bucket, permission)
		config := bucket.props().Ensure("NotificationConfiguration", obj())
		all := config.Ensure("LambdaConfigurations", list())
		if !s.expect(config, "NotificationConfiguration", "map") || !s.expect(all, "LambdaConfigurations", "list") {
			return
		}
		for _, kind := range p.Events.AsList().Items() {
			notification := obj().At(e.at).Set("Function", e.target.arn()).Set("Event", kind).Set("Filter", p.Filter)
			all.AppendNew(tree.When(e.condition(), notification))
		}
	})
}

// awaitPermission has the bucket wait for the permission, which S3 checks. DependsOn cannot be conditional,
// so a permission that may not exist is referred to in a tag.
func (s *scope) awaitPermission(bucket *source, permission *resource) {
	if s.condition() != nil {
		if tags := bucket.props().Ensure("Tags", list()); s.expect(tags, "Tags", "list") {
			wait := tree.If(s.condition(), permission.ref(), str("no dependency"))
			tags.Extend(tagList(obj().Set("sam:ConditionalDependsOn:"+permission.id, wait)))
		}
		return
	}
	if have := bucket.body.Raw("DependsOn"); have == nil || s.expect(have, "DependsOn", "string|list:string") {
		ids := have.AsList()
		ids.AppendNew(str(permission.id))
		bucket.body.Set("DependsOn", ids)
	}
}

type cognitoProps struct {
	UserPool node `sam:"string,required"`
	Trigger  node `sam:"string|list:string,literal,required"`
}

func (e event) cognito(p *cognitoProps) {
	e.amend(p.UserPool, "UserPool", userPoolTrigger, func(s *scope, pool *source) {
		e.permit(e.target.id+"CognitoPermission", e.target.ref(), "cognito-idp.amazonaws.com").props.
			Set("SourceArn", tree.GetAtt(pool.id, "Arn"))
		config := pool.props().Ensure("LambdaConfig", obj())
		s.expect(config, "LambdaConfig", "map")
		for _, name := range p.Trigger.AsList().Items() {
			if config.Has(name.Text()) {
				s.fail(name, "it already has a function for the trigger %s", name)
			}
			s.refuseSecret(name, "Trigger")
			config.Set(name.Text(), e.target.arn().At(name))
		}
	})
}
