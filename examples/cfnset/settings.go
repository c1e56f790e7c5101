package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/preproc"
)

const settingsFile = ".cfnset.yaml"

// settings are the flags that the environment and the settings file may give too. Those that skip a question, show
// secrets or reach a real account are left out: a file that came with a checkout must not be able to do that.
var settings = []string{
	"account", "capabilities", "color", "export", "fail-on", "key-file", "map", "neighbor", "parallelism", "params",
	"region", "sim-latency", "ssm", "stack", "state", "tag", "zones",
}

func variableOf(flag string) string {
	return "CFNSET_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// loadSettings fills in the flags that were not given: from the environment, or else from the settings file.
func (f *flags) loadSettings(cmd *cobra.Command) error {
	file, err := readSettings()
	f.origins = map[string]string{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		var values []string
		origin := "default"
		switch text, inEnv := os.LookupEnv(variableOf(flag.Name)); {
		case flag.Changed:
			origin = "flag"
		case slices.Contains(settings, flag.Name) && inEnv:
			origin, values = variableOf(flag.Name), []string{text}
		case file.Get(flag.Name).Exists():
			set := file.Get(flag.Name)
			origin, values = fmt.Sprintf("%s:%d", settingsFile, set.Pos().Line), flagValues(set)
		default:
			if _, isChoice := flag.Value.(choice); isChoice {
				values = []string{flag.DefValue}
			}
		}
		f.origins[flag.Name] = origin
		for _, v := range values {
			if setErr := flag.Value.Set(v); setErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %s: %w", origin, flag.Name, setErr))
			}
		}
	})
	return err
}

func readSettings() (value.Value, error) {
	file, err := readValue(settingsFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return value.Value{}, nil
	case err != nil:
		return value.Value{}, err
	case file.Kind() != value.KindMap && file.Kind() != value.KindNull:
		return value.Value{}, mistake(file, "the settings must be a map from flag name to value")
	}
	for name, v := range file.Fields() {
		if !slices.Contains(settings, name) {
			return value.Value{}, mistake(v, "%q is not one of the settings: %s", name, strings.Join(settings, ", "))
		}
		if err := checkSetting(name, v); err != nil {
			return value.Value{}, err
		}
	}
	return file, nil
}

// checkSetting refuses a value of the wrong shape, and keeps a checkout's own file from reaching outside it.
func checkSetting(name string, v value.Value) error {
	nested := slices.ContainsFunc(slices.Collect(v.Values()), func(m value.Value) bool { return !m.IsScalar() })
	if v.Kind() == value.KindNull || nested {
		return mistake(v, "%s must be text, a list of texts or a map of them", name)
	}
	for _, path := range flagValues(v) {
		switch name {
		case "key-file":
			return mistake(v, "the key's place can be given only by --key-file or %s", variableOf(name))
		case "map", "neighbor":
			if _, rest, ok := strings.Cut(path, "="); ok {
				path = rest
			}
		case "params", "state":
		default:
			return nil
		}
		if !within(volumePath("."), volumePath(path)) {
			return mistake(v, "%s lies outside this folder, so give it as --%s", path, name)
		}
	}
	return nil
}

// flagValues returns a setting as the values of a repeated flag: a list's items, or a map's K=V pairs.
func flagValues(v value.Value) (values []string) {
	if v.IsScalar() {
		return []string{v.Text()}
	}
	for _, item := range v.Items() {
		values = append(values, item.Text())
	}
	for key, member := range v.Fields() {
		values = append(values, key+"="+member.Text())
	}
	return values
}

// mistake is an error at a place in a file.
func mistake(at value.Value, format string, args ...any) error {
	return &template.Diagnostic{Pos: at.Pos(), Message: fmt.Sprintf(format, args...)}
}

func (a *app) confCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "conf",
		Short:   "Print the settings in force, and where each came from",
		Example: "  CFNSET_REGION=eu-west-1 cfnset conf --stack shop",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			id := preproc.Identify(a.identity())
			a.stack, a.region, a.account = id.Name, id.Region, id.Account
			w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			for _, name := range settings {
				shown := strings.Trim(cmd.Flags().Lookup(name).Value.String(), "[]")
				if name == "ssm" && shown != "" { // it may hold secure strings
					shown = value.Mask
				}
				fmt.Fprintf(w, "%s\t%s\t(%s)\n", name, render.Escape(shown), a.origins[name])
			}
			return w.Flush()
		},
	}
	a.stackFlags(cmd)
	a.inputFlags(cmd)
	a.settingFlags(cmd)
	a.stateFlags(cmd)
	a.reviewFlags(cmd)
	a.executeFlags(cmd)
	return cmd
}
