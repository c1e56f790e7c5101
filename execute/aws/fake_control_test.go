package aws_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// fakeType is a resource type as the registry has it, written apart from cfnset's own table.
type fakeType struct {
	id                    string
	name                  string            // the property that must be set, since this handler makes up no name
	properties            map[string]string // to their JSON types
	required              []string
	createOnly, writeOnly []string
	made                  func(model object) object // read-only values and defaults
}

var fakeTypes = map[string]fakeType{
	"AWS::Logs::LogGroup": {
		id: "LogGroupName", name: "LogGroupName", createOnly: []string{"LogGroupName"},
		properties: map[string]string{
			"LogGroupName": "string", "RetentionInDays": "integer", "DeletionProtectionEnabled": "boolean",
			"KmsKeyId": "string", "Tags": "array", "DataProtectionPolicy": "object",
		},
		made: func(m object) object {
			return object{"Arn": fmt.Sprint("arn:aws:logs:::log-group:", m["LogGroupName"])}
		},
	},
	"AWS::SSM::Parameter": {
		id: "Name", name: "Name", required: []string{"Type", "Value"},
		createOnly: []string{"Name"}, writeOnly: []string{"Description", "Tier"},
		properties: map[string]string{
			"Name": "string", "Type": "string", "Value": "string", "Description": "string", "Tier": "string", "Tags": "object",
		},
		made: func(m object) object { return object{"Arn": fmt.Sprint("arn:aws:ssm:::parameter/", m["Name"])} },
	},
	"AWS::Events::Rule": {
		id: "Arn", name: "Name", createOnly: []string{"Name"},
		properties: map[string]string{"Name": "string", "EventBusName": "string", "EventPattern": "string"},
		made: func(m object) object {
			return object{"Arn": fmt.Sprint("arn:aws:events:::rule/", m["Name"]), "EventBusName": cmp.Or(m["EventBusName"], "default")}
		},
	},
	"AWS::EC2::VPC": {
		id: "VpcId", createOnly: []string{"CidrBlock", "Ipv4IpamPoolId"}, writeOnly: []string{"Ipv4IpamPoolId"},
		properties: map[string]string{"CidrBlock": "string", "Ipv4IpamPoolId": "string", "EnableDnsSupport": "boolean"},
		made: func(object) object {
			id := fmt.Sprint(time.Now().UnixNano())
			return object{"VpcId": "vpc-" + id, "DefaultNetworkAcl": "acl-" + id, "DefaultSecurityGroup": "sg-" + id}
		},
	},
	"AWS::RDS::DBCluster": {},
	"Acme::Shop::Till": { // a type that only the registry knows
		id: "Name", name: "Name", properties: map[string]string{"Name": "string", "Login": "object", "Size": "integer"},
		createOnly: []string{"Name", "Login/Realm", "Login/Seed"}, writeOnly: []string{"Login/Password", "Login/Seed"},
		made: func(object) object { return object{"Serial": 7} },
	},
}

func (t fakeType) schema() string {
	pointers := func(names ...string) (all []string) {
		for _, name := range names {
			all = append(all, "/properties/"+name)
		}
		return all
	}
	properties := object{}
	for name, kind := range t.properties {
		properties[name] = object{"type": kind}
	}
	return jsonText(object{
		"properties": properties, "primaryIdentifier": pointers(t.id),
		"createOnlyProperties": pointers(t.createOnly...), "writeOnlyProperties": pointers(t.writeOnly...),
	})
}

// fault says how a model breaks the schema.
func (t fakeType) fault(model object) string {
	for _, name := range append(slices.Clip(t.required), t.name) {
		if name != "" && model[name] == nil {
			return "required key [" + name + "] not found"
		}
	}
	goTypes := map[string]string{
		"string": "string", "integer": "float64", "boolean": "bool", "array": "[]interface {}", "object": "map[string]interface {}",
	}
	for name, v := range model {
		if _, made := t.made(model)[name]; !made && fmt.Sprintf("%T", v) != goTypes[t.properties[name]] {
			return fmt.Sprintf("#/%s: expected type: %s, found: %T", name, t.properties[name], v)
		}
	}
	return ""
}

type controlCall struct{ TypeName, Identifier, ClientToken, DesiredState, PatchDocument, RequestToken string }

type controlRequest struct {
	call      controlCall
	event     object
	notBefore time.Time
	finish    func() (code string) // nil once it has run
}

// fakeControl is Cloud Control as its documents describe it. It checks models, applies patches to a fresh read,
// remembers tokens, and finishes an operation only when it is polled.
type fakeControl struct {
	*fake
	t         *testing.T
	resources map[string]object          // by identifier, with what is write-only
	requests  map[string]*controlRequest // by client token and by request token
	calls     []string                   // of those that change something
	patches   []string

	retryAfter time.Duration
	refusals   map[string][]string // by action, the exceptions for its next calls
	// failures are the ends of the next operations: a code, and after "made:" one that comes once the work is done.
	failures []string
}

func newFakeControl(t *testing.T) *fakeControl {
	c := &fakeControl{
		fake: newFake(t), t: t, resources: map[string]object{}, requests: map[string]*controlRequest{}, refusals: map[string][]string{},
	}
	c.query("DescribeType", func(r *http.Request) string {
		if kind, ok := fakeTypes[r.FormValue("TypeName")]; ok {
			return "<ProvisioningType>FULLY_MUTABLE</ProvisioningType><Schema>" + html.EscapeString(kind.schema()) + "</Schema>"
		} else if strings.HasPrefix(r.FormValue("TypeName"), "AWS::") {
			return "<ProvisioningType>NON_PROVISIONABLE</ProvisioningType>"
		}
		return queryError("TypeNotFoundException", "no such type")
	})
	for action, answer := range map[string]func(controlCall) object{
		"CreateResource": c.once("CREATE", c.create), "UpdateResource": c.once("UPDATE", c.update),
		"DeleteResource": c.once("DELETE", c.remove), "GetResource": c.get, "GetResourceRequestStatus": c.status,
	} {
		c.handle(action, func(w http.ResponseWriter, r *http.Request) {
			var body object
			if next := c.refusals[action]; len(next) > 0 {
				body, c.refusals[action] = exception(next[0], "refused"), next[1:]
			} else {
				body = answer(decode[controlCall](r))
			}
			if body["__type"] != nil {
				w.WriteHeader(http.StatusBadRequest)
			}
			fmt.Fprint(w, jsonText(body))
		})
	}
	return c
}

func exception(name, message string) object {
	return object{"__type": name + "Exception", "Message": message}
}

var clientToken = regexp.MustCompile(`^[-A-Za-z0-9+/=]{1,128}$`)

// once starts an operation unless its token has been seen. start returns an exception, or nil.
func (c *fakeControl) once(operation string, start func(*controlRequest) object) func(controlCall) object {
	return func(call controlCall) object {
		r := c.requests[call.ClientToken]
		switch {
		case !clientToken.MatchString(call.ClientToken):
			return exception("Validation", "bad client token")
		case r != nil && r.call != call:
			return exception("ClientTokenConflict", fmt.Sprint("ClientToken is already associated with RequestToken ", r.event["RequestToken"]))
		case r == nil:
			token := fmt.Sprintf("%08x-0000-4000-8000-000000000000", len(c.requests))
			r = &controlRequest{call: call, event: object{
				"Operation": operation, "OperationStatus": "IN_PROGRESS", "RequestToken": token, "Identifier": call.Identifier,
			}}
			if refused := start(r); refused != nil {
				return refused
			}
			if c.retryAfter > 0 {
				r.notBefore = time.Now().Add(c.retryAfter)
				r.event["RetryAfter"] = float64(r.notBefore.UnixMilli()+2) / 1000
			}
			c.requests[call.ClientToken], c.requests[token] = r, r
			c.calls = append(c.calls, fmt.Sprint(operation, " ", r.event["Identifier"]))
		}
		return object{"ProgressEvent": r.event}
	}
}

func (c *fakeControl) status(call controlCall) object {
	r := c.requests[call.RequestToken]
	if r == nil {
		return exception("RequestTokenNotFound", "no such request")
	} else if time.Now().Before(r.notBefore) {
		c.t.Error("polled before RetryAfter")
	}
	if r.finish != nil {
		code := "made:"
		if len(c.failures) > 0 {
			code, c.failures = c.failures[0], c.failures[1:]
		}
		code, made := strings.CutPrefix(code, "made:")
		if made {
			code = cmp.Or(r.finish(), code)
		}
		if r.finish, r.event["OperationStatus"] = nil, "SUCCESS"; code != "" {
			maps.Copy(r.event, object{"OperationStatus": "FAILED", "ErrorCode": code, "StatusMessage": "it went wrong"})
		}
	}
	return object{"ProgressEvent": r.event}
}

// read returns a copy of a resource without what is write-only, or nil.
func (c *fakeControl) read(call controlCall) object {
	model := maps.Clone(c.resources[call.Identifier])
	for _, name := range fakeTypes[call.TypeName].writeOnly {
		delete(model, name)
	}
	return model
}

func (c *fakeControl) get(call controlCall) object {
	if model := c.read(call); model != nil {
		return object{"ResourceDescription": object{"Identifier": call.Identifier, "Properties": jsonText(model)}}
	}
	return exception("ResourceNotFound", "no such resource")
}

func (c *fakeControl) create(r *controlRequest) object {
	kind, model := fakeTypes[r.call.TypeName], object{}
	if err := json.Unmarshal([]byte(r.call.DesiredState), &model); err != nil || kind.fault(model) != "" {
		return exception("Validation", "Model validation failed: "+kind.fault(model))
	}
	maps.Copy(model, kind.made(model))
	id := model[kind.id].(string)
	r.event["Identifier"] = id // even if it is someone else's
	r.finish = func() string {
		if c.resources[id] != nil {
			return "AlreadyExists"
		}
		c.resources[id] = model
		return ""
	}
	return nil
}

func (c *fakeControl) update(r *controlRequest) object {
	kind, model := fakeTypes[r.call.TypeName], c.read(r.call)
	var patch []struct {
		Op, Path string
		Value    any
	}
	if model == nil {
		return exception("ResourceNotFound", "no such resource")
	} else if err := json.Unmarshal([]byte(r.call.PatchDocument), &patch); err != nil {
		return exception("Validation", err.Error())
	}
	for _, step := range patch {
		switch name := strings.TrimPrefix(step.Path, "/"); {
		case slices.Contains(kind.createOnly, name):
			return exception("NotUpdatable", "createOnlyProperties cannot be updated")
		case step.Op != "add" && model[name] == nil:
			return exception("Validation", "no such path: "+step.Path)
		case step.Op == "remove":
			delete(model, name)
		default:
			model[name] = step.Value
		}
	}
	if fault := kind.fault(model); fault != "" {
		return exception("Validation", "Model validation failed: "+fault)
	}
	c.patches = append(c.patches, r.call.PatchDocument)
	r.finish = func() string { c.resources[r.call.Identifier] = model; return "" }
	return nil
}

func (c *fakeControl) remove(r *controlRequest) object {
	r.finish = func() string {
		if c.resources[r.call.Identifier] == nil {
			return "NotFound"
		}
		delete(c.resources, r.call.Identifier)
		return ""
	}
	return nil
}
