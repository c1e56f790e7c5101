package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// flags holds every flag. A command registers the groups that it uses.
type flags struct {
	stack, region, account string

	params, beforeParams, previous []string
	paramsFile, beforeParamsFile   string
	beforeDefaults                 bool
	tags                           []string
	stackPolicy                    string

	root, base       string
	maps, beforeMaps []string

	exports, ssm, secrets, zones, neighbors []string

	stateAt, keyFile, provider      string
	kmsKey, responses               string
	macros, moves, imports          []string
	live, refresh, destroy, protect bool
	out, savedPlan                  string
	simLatency                      time.Duration

	format, color        string
	reveal, verbose      bool
	detailedExitCode     bool
	failOn               []string
	yes, disableRollback bool
	capabilities, skip   []string
	parallelism          int

	origins map[string]string // by flag, where its value came from
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return "string" }

func (c choice) Set(word string) error {
	if !slices.Contains(c.allowed, word) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = word
	return nil
}

// choiceFlag registers a choice whose default is the first word. All commands share the variable, so the default
// is set when the command runs.
func choiceFlag(cmd *cobra.Command, value *string, name, usage string, allowed ...string) {
	cmd.Flags().Var(choice{value, allowed}, name, usage+": "+strings.Join(allowed, ", "))
	cmd.Flags().Lookup(name).DefValue = allowed[0]
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
}

func (f *flags) stackFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.stack, "stack", "", "the stack's `name` (default demo)")
	f.placeFlags(cmd)
}

func (f *flags) placeFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.region, "region", "", "the stack's `region` (default us-east-1)")
	set.StringVar(&f.account, "account", "", "the stack's account `id` (default 123456789012)")
}

// inputFlags are what evaluating one template takes.
func (f *flags) inputFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringArrayVar(&f.params, "param", nil, "a parameter's value, as `K=V` (repeats)")
	set.StringVar(&f.paramsFile, "params", "", "a JSON or YAML `file` of parameter values")
	set.StringVar(&f.root, "root", "", "the `folder` that nested templates and snippets may be read from")
	set.StringArrayVar(&f.maps, "map", nil, "read URLs that start with a prefix from a folder, as `PREFIX=DIR` (repeats)")
	f.worldFlags(cmd)
}

// worldFlags say what is outside the stack.
func (f *flags) worldFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringArrayVar(&f.exports, "export", nil, "another stack's export, as `NAME=VALUE` (repeats)")
	set.StringArrayVar(&f.ssm, "ssm", nil, "an SSM parameter, as `NAME=VALUE` (repeats)")
	set.StringSliceVar(&f.zones, "zones", nil, "the region's availability `zones`")
	set.StringArrayVar(&f.neighbors, "neighbor", nil, "another stack that exports or imports, as `[NAME=]TEMPLATE` (repeats)")
}

func (f *flags) macroFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.macros, "macro", nil,
		"in a real account, run a Lambda function for a macro, as `NAME=FUNCTION` (repeats)")
}

// settingFlags are what a stack has besides its template and parameters.
func (f *flags) settingFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringSliceVar(&f.previous, "use-previous", nil,
		"keep the values of these parameter `names`; * for all that are not given")
	set.StringArrayVar(&f.tags, "tag", nil, "a stack tag, as `K=V` (repeats; replaces all the stack's tags)")
	set.StringVar(&f.stackPolicy, "stack-policy", "", "a `file` with the stack policy")
	set.BoolVar(&f.protect, "termination-protection", false, "keep the stack from being destroyed; =false lifts that")
	set.StringArrayVar(&f.moves, "move", nil, "give a resource another logical id, as `OLD=NEW` (repeats)")
	set.StringArrayVar(&f.imports, "import", nil, "adopt an existing resource, as `ADDRESS=IDENTIFIER` (repeats)")
	f.refreshFlag(cmd)
	f.macroFlag(cmd)
}

func (f *flags) refreshFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.refresh, "refresh", false, "read each resource first, and put outside changes right")
}

func (f *flags) beforeFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringArrayVar(&f.beforeParams, "before-param", nil, "a parameter's value on the before side, as `K=V` (repeats)")
	set.StringVar(&f.beforeParamsFile, "before-params", "", "a `file` of parameter values for the before side")
	set.BoolVar(&f.beforeDefaults, "before-defaults", false, "keep --param and --params off the before side")
	set.StringArrayVar(&f.beforeMaps, "before-map", nil, "like --map, for the before side, as `PREFIX=DIR` (repeats)")
	f.baseFlag(cmd)
}

func (f *flags) baseFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.base, "base", "", "take the before side from this git `revision`")
}

func (f *flags) stateFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.stateAt, "state", "", "where state is kept: a `folder`, or s3://bucket/prefix")
	set.StringVar(&f.keyFile, "key-file", "",
		"the `file` of the key that seals secrets (default: in your configuration folder)")
	choiceFlag(cmd, &f.provider, "provider", "what makes the resources", "sim", "aws")
	set.StringVar(&f.kmsKey, "kms-key", "", "with --provider aws, seal secrets under this KMS `key`")
}

func (f *flags) outputFlags(cmd *cobra.Command, formats ...string) {
	if len(formats) > 0 {
		choiceFlag(cmd, &f.format, "format", "the output's format", formats...)
	}
	choiceFlag(cmd, &f.color, "color", "when to use colour", "auto", "always", "never")
	cmd.Flags().BoolVar(&f.reveal, "reveal", false, "show secrets")
}

var planFormats = []string{"text", "json", "markdown", "mermaid", "aws", "aws-values"}

// reviewFlags are for commands that show a plan.
func (f *flags) reviewFlags(cmd *cobra.Command) {
	f.outputFlags(cmd, planFormats...)
	cmd.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "leave nothing out of the text")
	f.gateFlag(cmd)
}

func (f *flags) gateFlag(cmd *cobra.Command) {
	cmd.Flags().StringSliceVar(&f.failOn, "fail-on", nil,
		"fail if the plan has any of these warning `codes`, actions or effects")
}

func (f *flags) exitCodeFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.detailedExitCode, "detailed-exitcode", false, "exit with 2 when there are changes")
}

func (f *flags) executeFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	set.BoolVarP(&f.yes, "yes", "y", false, "do not ask first")
	set.IntVar(&f.parallelism, "parallelism", 32, "how many resources to work on at once")
	set.DurationVar(&f.simLatency, "sim-latency", 0, "how long each simulated call takes")
	set.StringArrayVar(&f.secrets, "secret", nil, "a Secrets Manager secret, as `ID=@FILE` or ID=VALUE (repeats)")
	set.StringSliceVar(&f.capabilities, "capabilities", nil, "refuse a plan that needs other `capabilities` than these")
	set.StringVar(&f.responses, "responses", "",
		"with --provider aws, the s3://bucket/prefix `URL` where custom resources answer")
	set.BoolVar(&f.disableRollback, "disable-rollback", false, "keep what succeeded when something fails")
	set.StringSliceVar(&f.skip, "skip", nil, "give up on the failed resources at these `addresses`")
}

// pairs splits the K=V values of a repeated flag. An error does not quote the value, which may be a secret.
func pairs(flag string, values []string) (map[string]string, error) {
	all := make(map[string]string, len(values))
	for i, pair := range values {
		key, v, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("--%s number %d is not of the form KEY=VALUE", flag, i+1)
		}
		all[key] = v
	}
	return all, nil
}
