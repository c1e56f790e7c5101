package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
)

func TestCreateChangeAndDestroy(t *testing.T) {
	var out strings.Builder
	cloud := sim.New()
	if err := run(t.Context(), &out, cloud); err != nil {
		t.Fatal(err)
	}
	_, change, _ := strings.Cut(out.String(), "# Change")
	for _, want := range []string{"± Vpc", "± Mount", "± Firewall", "because output VpcId of stack network changes"} {
		if !strings.Contains(change, want) {
			t.Errorf("the second plan lacks %q:\n%s", want, change)
		}
	}
	var stacks []string
	creates := map[string]int{}
	for _, call := range cloud.Calls() {
		if stacks = append(stacks, call.Stack.Name); call.Op == provider.OpCreate {
			creates[call.LogicalID]++
		}
	}
	if stacks = slices.Compact(stacks); strings.Join(stacks, " ") != "network data app network data app data network" {
		t.Errorf("the stacks were worked on in the order %v", stacks)
	}
	if creates["Firewall"] != 2 || creates["Orders"] != 1 || len(cloud.Inventory()) != 0 {
		t.Errorf("creates = %v, and %d resources are left", creates, len(cloud.Inventory()))
	}
}
