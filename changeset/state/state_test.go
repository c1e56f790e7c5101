package state_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

func sample() *state.Stack {
	queue := &state.Resource{LogicalID: "Jobs", Type: "AWS::SQS::Queue", PhysicalID: "hunter2", SecretID: true}
	child := &state.Stack{
		Identity: state.Identity{Name: "app-Child"}, Status: state.CreateComplete, Resources: []*state.Resource{queue},
		Template: template.New("child.yaml", value.Map()),
	}
	return &state.Stack{
		Identity: state.Identity{Name: "app"}, Status: state.CreateComplete,
		Resources: []*state.Resource{{LogicalID: "Child", Type: state.StackType, Child: child}},
	}
}

func TestASecretIDNeverShows(t *testing.T) {
	s, out := sample(), new(bytes.Buffer)
	queue := s.Resource("Child", "Jobs")
	for _, x := range []any{queue, *queue, s, s.Resources[0].Child, *s.Resources[0].Child} {
		fmt.Fprintf(out, "%v %+v %#v %s %d", x, x, x, x, x)
		slog.New(slog.NewTextHandler(out, nil)).Info("", "x", x)
		slog.New(slog.NewJSONHandler(out, nil)).Info("", "x", x)
		if err := json.NewEncoder(out).Encode(x); err != nil {
			t.Fatal(err)
		}
	}
	if strings.Contains(out.String(), "hunter2") || !strings.Contains(out.String(), `"physical_id":"****"`) {
		t.Error(out)
	}
}

func TestLookups(t *testing.T) {
	s, none := sample(), (*state.Stack)(nil)
	if got := slices.Sorted(maps.Keys(maps.Collect(s.All()))); !slices.Equal(got, []string{"Child", "Child/Jobs"}) {
		t.Errorf("All gives %q", got)
	}
	if s.Resource("Jobs") != nil || s.Resource("Child", "Jobs", "More") != nil || none.Resource("Child") != nil || none.Exists() {
		t.Error("something was found that is not there")
	}
	if n, m := len(slices.Collect(s.Stacks())), len(slices.Collect(none.Stacks())); n != 2 || m != 0 {
		t.Errorf("Stacks gives %d and %d", n, m)
	}
}

func ExampleMarshal() {
	ctx := context.Background()
	sealer, err := state.NewSealer(bytes.Repeat([]byte{7}, state.KeySize)) // a real key is random
	if err != nil {
		log.Fatal(err)
	}
	data, err := state.Marshal(ctx, sample(), sealer)
	if err != nil {
		log.Fatal(err)
	}
	opened, _ := state.Unmarshal(ctx, data, sealer)
	fmt.Println(opened.Resource("Child", "Jobs").PhysicalID)

	closed, _ := state.Unmarshal(ctx, data, nil)
	fmt.Println(state.Opened(closed.Resource("Child", "Jobs").ID()))
	// Output:
	// hunter2
	// the key that sealed these values is needed: /stack/resources/0/child/resources/0/physical_id
}
