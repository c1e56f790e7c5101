package describe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// export is an output that is exported, and its stack.
type export struct {
	*Output
	stack *Stack
}

func (e export) warning(code, fix, format string, args ...any) Warning {
	address := strings.TrimPrefix(e.stack.Address+"/"+e.Name, "/")
	return Warning{Code: code, Address: address, Pos: e.Pos, Message: fmt.Sprintf(format, args...), Fix: fix}
}

// exportCheck knows the exports of a whole plan by name, since one may pass from an output to another.
type exportCheck struct {
	plan    *Plan
	world   preproc.Lookup
	had     map[string]bool
	has     map[string][]export
	stacks  map[string]*Stack   // by name
	imports map[string][]*Stack // by export, on the before side; nil until needed
}

func checkExports(ctx context.Context, plan *Plan, world preproc.Lookup) (warnings []Warning, _ error) {
	c := exportCheck{plan: plan, world: world, had: map[string]bool{}, has: map[string][]export{},
		stacks: map[string]*Stack{}}
	var changed []export
	for stack := range plan.Stacks() {
		c.stacks[stack.Name] = stack
		for _, o := range stack.Outputs {
			c.had[o.BeforeExport.Text()] = true
			if name := o.AfterExport.Text(); name != "" {
				c.has[name] = append(c.has[name], export{o, stack})
			}
			if o.Action != Unchanged {
				changed = append(changed, export{o, stack})
			}
		}
	}
	for _, e := range changed {
		inUse, err := c.inUse(ctx, e)
		if err != nil {
			return nil, err
		}
		taken, err := c.taken(ctx, e)
		if err != nil {
			return nil, err
		}
		warnings = append(append(warnings, inUse...), taken...)
	}
	return warnings, nil
}

// ask returns the world's answer about an export, or absent if it has none.
func (c *exportCheck) ask(ctx context.Context, kind intrinsic.QueryKind, name value.Value) (value.Value, error) {
	answer, err := c.world.Lookup(ctx, intrinsic.Query{Kind: kind, Name: name.Text(), Secret: name.IsSecret()})
	if errors.Is(err, preproc.ErrNotFound) {
		return value.Value{}, nil
	}
	return answer, err
}

// fate says what happens to an output's deployed export, or is "" if it stays as it is.
func (c *exportCheck) fate(e export) string {
	heirs := c.has[e.BeforeExport.Text()]
	i := slices.IndexFunc(heirs, func(h export) bool { return h.stack == e.stack })
	switch {
	case i < 0 && e.AfterExport.Known() && e.Deferred == "":
		return "is removed"
	case i < 0 || heirs[i].Action == Remove:
		return "may be removed"
	}
	switch likeness := value.Compare(e.Before, heirs[i].After); {
	case likeness == value.Same:
		return ""
	case likeness == value.Maybe || e.Deferred != "":
		return "may change"
	}
	return "changes"
}

func (c *exportCheck) inUse(ctx context.Context, e export) ([]Warning, error) {
	if !e.BeforeExport.IsScalar() {
		return nil, nil
	}
	fate := c.fate(e)
	if fate == "" {
		return nil, nil
	}
	outside, err := c.ask(ctx, intrinsic.QueryImporters, e.BeforeExport)
	if err != nil {
		return nil, err
	}
	var names []string
	add := func(name string) {
		switch own := c.stacks[name]; {
		case own == nil:
			names = append(names, name)
		case own == e.stack || own.Action == Remove && e.stack.Action == Remove: // they go in their own order
		case own.Address == "":
			names = append(names, "the root stack")
		default:
			names = append(names, "the nested stack "+own.Address)
		}
	}
	for name := range outside.Values() {
		add(name.String())
	}
	for _, stack := range c.importers(ctx, e.BeforeExport.Text()) {
		add(stack.Name)
	}
	if slices.Sort(names); len(names) == 0 {
		return nil, nil
	}
	return []Warning{e.warning(CodeExportInUse, "first deploy the importers without this import, and then make the change",
		"the export %q %s, which fails while it is imported by %s", e.BeforeExport, fate,
		someOf(slices.Compact(names)))}, nil
}

// importers returns the stacks of the plan that import an export before the update.
func (c *exportCheck) importers(ctx context.Context, name string) []*Stack {
	if c.imports != nil {
		return c.imports[name]
	}
	c.imports = map[string][]*Stack{}
	for stack := range c.plan.Stacks() {
		var names []string
		if stack.Prior != nil {
			names = slices.Clone(stack.Prior.Imports)
		}
		for _, r := range stack.Resources {
			if r.Before != nil {
				names = append(names, r.Before.Imports...)
			}
		}
		if stack.Before != nil && !c.plan.Applicable { // otherwise the state has them all
			for _, o := range stack.Before.Outputs(ctx) {
				names = append(names, o.Imports...)
			}
		}
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			c.imports[name] = append(c.imports[name], stack)
		}
	}
	return c.imports[name]
}

func (c *exportCheck) taken(ctx context.Context, e export) ([]Warning, error) {
	const fix = "give the export another name, such as one that starts with ${AWS::StackName}"
	name := e.AfterExport.Text()
	if name == "" || name == e.BeforeExport.Text() {
		return nil, nil
	}
	for _, other := range c.has[name] {
		// Outputs that each have a condition may never be there together.
		if other.Output != e.Output && e.unconditional() && other.unconditional() {
			return []Warning{e.warning(CodeExportTaken, fix, "the output %s exports %q too", other.Name,
				e.AfterExport)}, nil
		}
	}
	if c.had[name] {
		return nil, nil
	}
	exporter, err := c.ask(ctx, intrinsic.QueryExporter, e.AfterExport)
	if err != nil || !exporter.IsScalar() || c.stacks[exporter.Text()] != nil {
		return nil, err
	}
	return []Warning{e.warning(CodeExportTaken, fix, "the stack %v already exports %q", exporter, e.AfterExport)}, nil
}

func (e export) unconditional() bool {
	condition := e.stack.Template.Section("Outputs").Find(e.Name, "Condition")
	return e.Deferred == "" && (!condition.Exists() || e.stack.After.Condition(condition.Text()).Known())
}

// someOf joins a few names, and counts the rest.
func someOf(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d others", strings.Join(names[:most-1], ", "), len(names)-most+1)
}
