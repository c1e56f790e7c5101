package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe/render"
)

func (a *app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show {--state DIR [ADDRESS] | FILE}",
		Short: "Show a deployed stack, one of its resources in full, or a saved plan",
		Example: "  cfnset show --state .state\n  cfnset show --state .state Network/Vpc --format json\n" +
			"  cfnset show update.plan",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, arg := cmd.Context(), strings.Join(args, "")
			if info, err := os.Stat(arg); arg != "" && (a.stateAt == "" || err == nil && !info.IsDir()) {
				return a.showPlan(ctx, arg)
			}
			return a.withBackend(ctx, stateOnly, func(b *backend) error { return a.showState(ctx, b, arg) })
		},
	}
	a.stackFlags(cmd)
	a.stateFlags(cmd)
	a.reviewFlags(cmd)
	return cmd
}

func (a *app) showPlan(ctx context.Context, name string) error {
	if a.kmsKey != "" {
		if _, err := a.connect(ctx); err != nil {
			return err
		}
	}
	plan, err := a.loadPlan(ctx, name)
	return a.review(ctx, plan, err)
}

func (a *app) showState(ctx context.Context, b *backend, address string) error {
	stack, err := a.deployed(ctx, b)
	switch {
	case err != nil:
		return err
	case a.format != "text" && a.format != "json":
		return fmt.Errorf("the format %s is for plans; a stack is shown as text or json", a.format)
	case address == "" && a.format == "text":
		return a.printStack(stack)
	case address == "":
		return a.printData(stackData(stack))
	}
	r := stack.Resource(strings.Split(address, "/")...)
	if r == nil {
		return fmt.Errorf("%s has no resource %s", stack.Name, address)
	}
	return a.printData(resourceData(address, r))
}

func (a *app) eventsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "events --state DIR",
		Short:   "List a stack's events, the oldest first",
		Example: "  cfnset events --state .state --stack shop",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withBackend(cmd.Context(), stateOnly, func(b *backend) error {
				if _, err := a.deployed(cmd.Context(), b); err != nil {
					return err
				}
				events, err := b.store.Events(cmd.Context(), a.stackName())
				if err != nil {
					return err
				}
				return a.printEvents(events)
			})
		},
	}
	a.stackFlags(cmd)
	a.stateFlags(cmd)
	a.outputFlags(cmd, "text", "json")
	return cmd
}

func (a *app) printEvents(events []state.Event) error {
	var data []value.Value
	color := a.colored(width(a.stdout) > 0)
	for _, e := range events {
		if when := e.Time.UTC().Format(time.RFC3339); a.format == "json" {
			data = append(data, value.Map(
				text("time", when), text("stack", e.Stack), text("address", e.Address), text("type", e.Type),
				field("physical_id", e.PhysicalID), text("status", string(e.Status)), text("reason", e.Reason),
			))
		} else {
			e.PhysicalID = a.shown(e.PhysicalID)
			fmt.Fprintf(a.stdout, "%s  %s\n", when, eventLine(e, color))
		}
	}
	if a.format == "json" {
		return a.printData(value.List(data...))
	}
	return nil
}

// shown returns v as it may be printed.
func (f *flags) shown(v value.Value) value.Value {
	if f.reveal {
		return v.Reveal()
	}
	return v
}

func (a *app) printStack(s *state.Stack) error {
	fmt.Fprintf(a.stdout, "%s in %s, account %s: %s\n", s.Name, render.Escape(s.Region), render.Escape(s.Account), s.Status)
	if s.StatusReason != "" {
		fmt.Fprintln(a.stdout, render.Escape(s.StatusReason))
	}
	var parameters, resources, deposed [][]string
	for _, p := range s.Parameters {
		parameters = append(parameters, []string{p.Name, a.shown(p.Value).String()})
	}
	row := func(address string, r *state.Resource) []string {
		return []string{address, r.Type, a.shown(r.ID()).String()}
	}
	addDeposed := func(prefix string, stack *state.Stack) {
		for _, r := range stack.Deposed {
			deposed = append(deposed, row(prefix+r.LogicalID, r))
		}
	}
	addDeposed("", s)
	for address, r := range s.All() {
		resources = append(resources, row(address, r))
		if r.Child != nil {
			addDeposed(address+"/", r.Child)
		}
	}
	for _, err := range []error{
		a.printTable("Parameters", parameters), a.printTable("Resources", resources),
		a.printTable("Still to be deleted", deposed),
	} {
		if err != nil {
			return err
		}
	}
	return a.printOutputs(s)
}

func (a *app) printOutputs(s *state.Stack) error {
	var rows [][]string
	for _, o := range s.Outputs {
		if s.Exists() {
			rows = append(rows, []string{o.Name, a.shown(o.Value).String()})
		}
	}
	return a.printTable("Outputs", rows)
}

func (a *app) printTable(title string, rows [][]string) error {
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for i, row := range rows {
		if i == 0 {
			fmt.Fprintf(w, "\n%s\n", title)
		}
		for j := range row {
			row[j] = render.Escape(row[j])
		}
		fmt.Fprintf(w, "  %s\n", strings.Join(row, "\t"))
	}
	return w.Flush()
}

// printData prints a value as JSON if that is the format, and otherwise as YAML.
func (a *app) printData(v value.Value) error {
	data := template.YAML(a.shown(v))
	if a.format == "json" {
		data = template.New("", a.shown(v)).JSON()
	}
	_, err := a.stdout.Write(data)
	return err
}

func field(key string, v value.Value) value.Field { return value.Field{Key: key, Value: v} }

// text returns a field that is left out if it is empty.
func text(key, s string) value.Field {
	if s == "" {
		return value.Field{Key: key}
	}
	return field(key, value.String(s))
}

func stackData(s *state.Stack) value.Value {
	var (
		parameters, outputs []value.Field
		resources           []value.Value
	)
	for _, p := range s.Parameters {
		parameters = append(parameters, field(p.Name, p.Value))
	}
	for _, o := range s.Outputs {
		outputs = append(outputs, field(o.Name, o.Value))
	}
	for address, r := range s.All() {
		resources = append(resources, resourceData(address, r))
	}
	return value.Map(
		text("name", s.Name), text("id", s.ID), text("status", string(s.Status)), text("status_reason", s.StatusReason),
		field("parameters", value.Map(parameters...)), field("resources", value.List(resources...)),
		field("outputs", value.Map(outputs...)),
	)
}

func resourceData(address string, r *state.Resource) value.Value {
	return value.Map(
		text("address", address), text("type", r.Type), text("urn", r.URN), text("status", string(r.Status)),
		field("physical_id", r.ID()), field("ref", r.Ref), field("properties", r.Inputs.Properties),
		field("metadata", r.Inputs.Metadata), field("attributes", r.Outputs),
		text("deletion_policy", r.DeletionPolicy), text("update_replace_policy", r.UpdateReplacePolicy),
		field("dependencies", value.Strings(r.Dependencies...)),
	)
}
