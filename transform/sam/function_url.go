package sam

import "github.com/cfnset/cfnset/transform/sam/internal/tree"

type urlCORS struct {
	AllowOrigins, AllowMethods, AllowHeaders, ExposeHeaders node `sam:"list,notnull"`

	AllowCredentials node `sam:"bool,notnull"`
	MaxAge           node `sam:"int,notnull"`
}

func (f *function) addURL() {
	config := f.FunctionUrlConfig
	if !config.Given() {
		return
	}
	s := f.part(f.id, "FunctionUrlConfig", config)
	auth, cors := config.Get("AuthType"), config.Get("Cors")
	if !config.IsDynamic() && !auth.IsDynamic() {
		s.oneOf(auth, "AuthType", "AWS_IAM", "NONE")
	}
	if cors.Given() && !cors.IsDynamic() {
		decode[urlCORS](s, "Cors", cors)
	}
	invoked := f.invoked().ref()
	s.child(f.id+"Url", "AWS::Lambda::Url").props.Set("TargetFunctionArn", invoked).Set("AuthType", auth).
		SetGiven("Cors", cors).Set("InvokeMode", config.Get("InvokeMode"))
	if auth.Is("NONE") {
		s.permit(f.id+"UrlPublicPermissions", invoked, "*").props.
			SetText("Action", "lambda:InvokeFunctionUrl").Set("FunctionUrlAuthType", auth)
		s.permit(f.id+"URLInvokeAllowPublicAccess", invoked, "*").props.Set("InvokedViaFunctionUrl", tree.Bool(true))
	}
}
