package conformance_test

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam"
)

// samContext is what the expected outputs assume.
type samContext struct {
	Regions         map[string]string
	ParameterValues map[string]value.Value
	Repository      struct {
		TemplateURL string
		Denied      []string
	} `json:"serverlessApplicationRepository"`
}

type samRun struct {
	Name, Partition, Outcome, Input, Expected string
	Unordered                                 []string
	FeatureToggles                            map[string]bool
}

func TestSAM(t *testing.T) {
	var index struct{ Cases []samRun }
	var assumed samContext
	readJSON(t, corpus(t, "sam", "index.json"), &index)
	readJSON(t, corpus(t, "sam", "context.json"), &assumed)
	for _, run := range index.Cases {
		t.Run(run.Partition+"/"+run.Name, func(t *testing.T) {
			result, err := expandSAM(t, run, assumed)
			if run.Outcome == "error" {
				checkSAMError(t, run, err)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			var got, want any
			readJSON(t, corpus(t, "sam", run.Expected), &want)
			if err := json.Unmarshal(result.Template.Root().Reveal().AppendJSON(nil), &got); err != nil {
				t.Fatal(err)
			}
			for _, pointer := range run.Unordered {
				sortListAt(got, pointer)
				sortListAt(want, pointer)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("template (-want +got):\n%s", diff)
			}
		})
	}
}

func expandSAM(t *testing.T, run samRun, assumed samContext) (*sam.Result, error) {
	root, err := template.ParseValue(run.Input, readFile(t, corpus(t, "sam", run.Input)))
	if err != nil {
		t.Fatal(err)
	}
	// Only this transform runs, so the others that an input names are not left to run after it.
	return sam.Expand(t.Context(), template.New(run.Input, root.With("Transform", value.Value{})), sam.Config{
		Region: assumed.Regions[run.Partition], Parameters: assumed.ParameterValues, Toggles: run.FeatureToggles,
		RefuseLocalArtifacts: true, Strict: true,
		Applications: func(_ context.Context, app sam.Application) (string, error) {
			if slices.Contains(assumed.Repository.Denied, app.ID) {
				return "", errors.New("access denied")
			}
			return assumed.Repository.TemplateURL, nil
		},
	})
}

var samCulprit = regexp.MustCompile(`Resource with id \[(.*?)\]`)

func checkSAMError(t *testing.T, run samRun, err error) {
	var want struct{ ErrorMessage string }
	readJSON(t, corpus(t, "sam", run.Expected), &want)
	if !errors.Is(err, sam.ErrInvalid) {
		t.Fatalf("error = %v, want one for this fault: %s", err, want.ErrorMessage)
	}
	for _, match := range samCulprit.FindAllStringSubmatch(want.ErrorMessage, -1) {
		if !regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(match[1]) + `($|\W)`).MatchString(err.Error()) {
			t.Errorf("%s is not named in:\n%v\nThe fault is: %s", match[1], err, want.ErrorMessage)
		}
	}
	t.Log(err)
}

// sortListAt sorts the list at a JSON pointer, if there is one.
func sortListAt(document any, pointer string) {
	for _, step := range strings.Split(pointer, "/")[1:] {
		switch holder := document.(type) {
		case map[string]any:
			document = holder[strings.NewReplacer("~1", "/", "~0", "~").Replace(step)]
		case []any:
			if i, err := strconv.Atoi(step); err == nil && i < len(holder) {
				document = holder[i]
			}
		}
	}
	if list, ok := document.([]any); ok {
		slices.SortFunc(list, func(a, b any) int {
			x, _ := json.Marshal(a)
			y, _ := json.Marshal(b)
			return slices.Compare(x, y)
		})
	}
}
