package aws_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/aws/internal/awstest"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

func createStack(t *testing.T, cfg sdk.Config, name, text string) {
	must(cloudformation.NewFromConfig(cfg).CreateStack(t.Context(), &cloudformation.CreateStackInput{StackName: &name, TemplateBody: &text}))
}

func TestLookup(t *testing.T) {
	a, cfg := moto(t)
	ctx, name, parameters, secrets := t.Context(), awstest.Name(), ssm.NewFromConfig(cfg), secretsmanager.NewFromConfig(cfg)
	for _, text := range []string{"one", "two"} {
		must(parameters.PutParameter(ctx, &ssm.PutParameterInput{Name: &name, Value: &text, Type: "String", Overwrite: new(true)}))
	}
	must(parameters.PutParameter(ctx, &ssm.PutParameterInput{Name: new(name + "s"), Value: new("hidden"), Type: "SecureString"}))
	first := must(secrets.CreateSecret(ctx, &secretsmanager.CreateSecretInput{Name: &name, SecretString: new("old")}))
	must(secrets.PutSecretValue(ctx, &secretsmanager.PutSecretValueInput{SecretId: &name, SecretString: new("new")}))

	const role = "arn:aws:iam::999988887777:role/reader"
	abroad, other := cfg.Copy(), cfg.Copy()
	abroad.Region, other.Credentials = "eu-west-1", stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), role)
	for output, where := range map[string]sdk.Config{"here": cfg, "abroad": abroad, "other": other} {
		createStack(t, where, name, fmt.Sprintf(`{"Resources": {"T": {"Type": "AWS::SNS::Topic"}},
			"Outputs": {"Out": {"Value": %q, "Export": {"Name": %q}}}}`, output, name))
	}

	type query = intrinsic.Query
	lookup := a.Lookup()
	for q, want := range map[query]string{
		{Kind: intrinsic.QuerySSM, Name: name}:                                             "two",
		{Kind: intrinsic.QuerySSM, Name: name, Detail: "1"}:                                "one",
		{Kind: intrinsic.QuerySecureSSM, Name: name + "s"}:                                 "hidden",
		{Kind: intrinsic.QuerySecret, Name: name}:                                          "new",
		{Kind: intrinsic.QuerySecret, Name: *first.ARN, Detail: "AWSPREVIOUS"}:             "old",
		{Kind: intrinsic.QuerySecret, Name: name, Version: *first.VersionId}:               "old",
		{Kind: intrinsic.QueryExport, Name: name}:                                          "here",
		{Kind: intrinsic.QueryExporter, Name: name}:                                        name,
		{Kind: intrinsic.QueryStackOutput, Name: name, Detail: "Out"}:                      "here",
		{Kind: intrinsic.QueryStackOutput, Name: name, Detail: "Out", Role: role}:          "other",
		{Kind: intrinsic.QueryStackOutput, Name: name, Detail: "Out", Region: "eu-west-1"}: "abroad",
		{Kind: intrinsic.QueryZones, Name: "eu-west-1"}:                                    "[eu-west-1a, eu-west-1b, eu-west-1c]",
	} {
		got, err := lookup.Lookup(ctx, q)
		wantValue(t, q.String(), got, yaml("%s", want))
		if secret := q.Kind == intrinsic.QuerySecureSSM || q.Kind == intrinsic.QuerySecret; err != nil || got.IsSecret() != secret {
			t.Errorf("%v gave %v, %v", q, got, err)
		}
	}
	for _, q := range []query{
		{Kind: intrinsic.QuerySSM, Name: "missing"}, {Kind: intrinsic.QuerySSM, Name: name, Detail: "9"},
		{Kind: intrinsic.QuerySecret, Name: "missing"}, {Kind: intrinsic.QueryExport, Name: "missing"},
		{Kind: intrinsic.QueryStackOutput, Name: "missing", Detail: "Out"}, {Kind: intrinsic.QueryStackOutput, Name: name, Detail: "No"},
	} {
		if _, err := lookup.Lookup(ctx, q); !errors.Is(err, preproc.ErrNotFound) {
			t.Errorf("%v gave %v", q, err)
		}
	}
	_, err := lookup.Lookup(ctx, query{Kind: intrinsic.QuerySSM, Name: name + "s"})
	wantError(t, err, "SecureString")
}

// paged answers with one of the items in each page of a list.
func paged(list string, items ...string) func(*http.Request) string {
	return func(r *http.Request) string {
		token := r.FormValue("NextToken")
		page := fmt.Sprintf("<%s><member>%s</member></%[1]s>", list, items[len(token)])
		if len(token)+1 < len(items) {
			page += "<NextToken>" + token + "x</NextToken>"
		}
		return page
	}
}

func TestExportsAndImportersArePaged(t *testing.T) {
	f := newFake(t)
	f.query("ListExports", paged("Exports", "<Name>idle</Name><Value>1</Value>", "<Name>vpc</Name><Value>2</Value>"))
	f.query("ListImports", func(r *http.Request) string {
		if r.FormValue("ExportName") == "idle" {
			return queryError("ValidationError", "Export 'idle' is not imported by any stack.")
		}
		return paged("Imports", "web", "jobs")(r)
	})
	// The account must not hide what a store, which is asked after it, knows.
	lookup := preproc.Lookups{f.Lookup(), preproc.Account{Importers: map[string][]string{"idle": {"ours"}, "own": {"ours"}}}}
	for name, want := range map[string]string{"vpc": "[web, jobs]", "idle": "[ours]", "own": "[ours]"} {
		wantValue(t, name, must(lookup.Lookup(t.Context(), intrinsic.Query{Kind: intrinsic.QueryImporters, Name: name})), yaml("%s", want))
	}
}

func TestZones(t *testing.T) {
	f, calls := newFake(t), 0
	ask := func(region string) (value.Value, error) {
		return f.Lookup().Lookup(t.Context(), intrinsic.Query{Kind: intrinsic.QueryZones, Name: region})
	}
	refuse := func(w http.ResponseWriter, status int, code string) {
		w.WriteHeader(status)
		fmt.Fprintf(w, "<Response><Errors><Error><Code>%s</Code></Error></Errors></Response>", code)
	}
	f.handle("DescribeSubnets", func(w http.ResponseWriter, r *http.Request) {
		if calls++; !strings.Contains(r.Header.Get("Authorization"), "/eu-west-3/ec2/") {
			refuse(w, http.StatusForbidden, "UnauthorizedOperation")
		} else if calls == 1 {
			refuse(w, http.StatusServiceUnavailable, "RequestLimitExceeded")
		} else {
			fmt.Fprint(w, "<R><subnetSet/></R>")
		}
	})
	f.handle("DescribeAvailabilityZones", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<R><availabilityZoneInfo><item><zoneName>b</zoneName></item><item><zoneName>a</zoneName></item></availabilityZoneInfo></R>")
	})
	wantValue(t, "with no default subnet, the list", must(ask("eu-west-3")), value.Strings("a", "b"))
	_, err := ask("us-west-2")
	wantError(t, err, "UnauthorizedOperation")
	_, err = ask("Not a region")
	wantError(t, err, "not the name of a region")
}

func TestZonesFindTheirEndpoint(t *testing.T) {
	f, host := newFake(t), ""
	cfg := f.cfg.Copy()
	cfg.BaseEndpoint = nil
	cfg.HTTPClient = clientFunc(func(r *http.Request) (*http.Response, error) { // every request goes to the fake
		host, r.URL.Scheme, r.URL.Host = r.URL.Host, "http", strings.TrimPrefix(*f.cfg.BaseEndpoint, "http://")
		return f.cfg.HTTPClient.Do(r)
	})
	f.handle("DescribeSubnets", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<R><subnetSet><item><availabilityZone>a</availabilityZone></item></subnetSet></R>")
	})
	lookup := must(aws.Connect(t.Context(), cfg)).Lookup()
	for region, want := range map[string]string{"eu-west-1": "ec2.eu-west-1.amazonaws.com", "cn-north-1": "ec2.cn-north-1.amazonaws.com.cn"} {
		if must(lookup.Lookup(t.Context(), intrinsic.Query{Kind: intrinsic.QueryZones, Name: region})); host != want {
			t.Errorf("the request was for %s, want %s", host, want)
		}
	}
}

func put(t *testing.T, cfg sdk.Config, bucket, key, text string) *s3.PutObjectOutput {
	return must(s3.NewFromConfig(cfg).PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(text)}))
}

func TestFetcher(t *testing.T) {
	a, cfg := moto(t)
	ctx, bucket := t.Context(), newBucket(t, cfg)
	must(s3.NewFromConfig(cfg).PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
		Bucket: &bucket, VersioningConfiguration: &s3types.VersioningConfiguration{Status: "Enabled"},
	}))
	version := *put(t, cfg, bucket, "v1/a b.yaml", "old").VersionId
	put(t, cfg, bucket, "v1/a b.yaml", "new")
	fetcher := a.Fetcher(transform.Files{
		FS: fstest.MapFS{"a.yaml": {Data: []byte("local")}}, Prefixes: map[string]string{"s3://" + bucket + "/v2/": "."},
	})
	for location, want := range map[string]string{
		"s3://BUCKET/v1/a b.yaml":                                            "new",
		"https://BUCKET.s3.eu-west-1.amazonaws.com/v1/a%20b.yaml":            "new",
		"https://s3.cn-north-1.amazonaws.com.cn/BUCKET/v1/a%20b.yaml":        "new",
		"https://s3.amazonaws.com/BUCKET/v1/a%20b.yaml?versionId=" + version: "old",
		"s3://BUCKET/v2/a.yaml":                                              "local",
		"a.yaml":                                                             "local",
		"https://BUCKET.s3.example.com/v1/a%20b.yaml":                        "",
		transform.HostedPrefix + "a.yaml":                                    "",
	} {
		_, got, err := fetcher.Fetch(ctx, "t.yaml", value.String(strings.Replace(location, "BUCKET", bucket, 1)))
		if string(got) != want || errors.Is(err, transform.ErrUnreachable) != (want == "") {
			t.Errorf("%s gave %q, %v", location, got, err)
		}
	}
	_, _, err := a.Fetcher(nil).Fetch(ctx, "t.yaml", value.String("s3://"+bucket+"/hunter2").Secret())
	if wantError(t, err, "NoSuchKey"); strings.Contains(fmt.Sprint(err), "hunter2") {
		t.Errorf("the error shows a secret: %v", err)
	}
}

func TestABucketInAnotherRegion(t *testing.T) {
	f := newFake(t)
	f.handle("HEAD /far", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amz-Bucket-Region", "ap-south-1")
		w.WriteHeader(http.StatusMovedPermanently)
	})
	f.handle("GET /far/a.yaml", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("Authorization")) })
	if _, signed, err := f.Fetcher(nil).Fetch(t.Context(), "", value.String("s3://far/a.yaml")); !strings.Contains(string(signed), "/ap-south-1/") {
		t.Errorf("the request was signed as %s: %v", signed, err)
	}
}

func TestZonesHeedTheEndpointSetForEC2(t *testing.T) {
	all, ec2 := newFake(t), newFake(t)
	ec2.handle("DescribeSubnets", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<R><subnetSet><item><availabilityZone>a</availabilityZone></item></subnetSet></R>")
	})
	t.Setenv("AWS_ENDPOINT_URL_EC2", *ec2.cfg.BaseEndpoint)
	all.cfg.ConfigSources = []any{config.EnvConfig{}}
	got := must(must(aws.Connect(t.Context(), all.cfg)).Lookup().Lookup(t.Context(), intrinsic.Query{Kind: intrinsic.QueryZones}))
	wantValue(t, "the list", got, value.Strings("a"))
}
