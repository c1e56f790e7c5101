package render

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
)

// Mermaid refuses a diagram of more than 500 edges or 50,000 characters, unless its host is set up otherwise.
const (
	graphEdges     = 450
	graphBytes     = 45000
	graphResources = 150
	longLabel      = 60
)

var nodeColors = map[style]string{
	red:     "fill:#ffd8d3,stroke:#cf222e",
	magenta: "fill:#efdfff,stroke:#8250df",
	yellow:  "fill:#fff4c2,stroke:#9a6700",
	green:   "fill:#d3f5dc,stroke:#1a7f37",
}

// graph is a flowchart that is being written.
type graph struct {
	*outline
	nodes, links strings.Builder
	ids          map[*describe.Resource]string
	causeIDs     map[causeKey]string
	edges, cut   int
}

// causeKey tells causes apart. Those of nested stacks may share a name and even a place, but not their chain.
type causeKey struct {
	label string
	chain chainID
}

// Mermaid writes a flowchart of the resources that change, with arrows from each cause to what it changes. Below
// [Full] detail it keeps to the most severe changes that Mermaid will draw, and says how many it left out.
func Mermaid(w io.Writer, plan *describe.Plan, opts ...Option) error {
	g := &graph{outline: newOutline(plan, configure(opts)), ids: map[*describe.Resource]string{},
		causeIDs: map[causeKey]string{}}
	drawn, left := g.drawResources()
	for _, r := range drawn {
		g.drawCauses(r)
	}
	switch {
	case left > 0 || g.cut > 0:
		fmt.Fprintf(&g.nodes, "  note[%s]\n", label("Left out: "+count(left, "resource")+" and "+count(g.cut, "arrow")))
	case len(drawn) == 0:
		fmt.Fprintf(&g.nodes, "  note[%s]\n", label(g.summary()))
	}
	for s, look := range looks {
		if g.counts[s] > 0 {
			fmt.Fprintf(&g.links, "  classDef s%d %s,color:#1f2328\n", s, nodeColors[look.style])
		}
	}
	_, err := io.WriteString(w, "flowchart LR\n"+g.nodes.String()+g.links.String())
	return err
}

// drawResources draws the most severe resources, with a box around those of each nested stack.
func (g *graph) drawResources() (drawn []*describe.Resource, left int) {
	byStack, size := map[*describe.Stack][]string{}, 0
	for _, s := range g.sections {
		for _, r := range s.resources {
			if g.detail < Full && (len(drawn) == graphResources || size > graphBytes*2/3) {
				left++
				continue
			}
			g.ids[r], drawn = fmt.Sprintf("r%d", len(drawn)), append(drawn, r)
			node := fmt.Sprintf("%s[%s]:::s%d", g.ids[r], label(r.LogicalID, r.Type, caption(s.severity, r)), s.severity)
			byStack[s.stack] = append(byStack[s.stack], node)
			size += len(node) + len(label(trail(s.stack.Address)))
		}
	}
	boxes := 0
	for stack := range g.plan.Stacks() {
		switch nodes := byStack[stack]; {
		case len(nodes) == 0:
		case stack.Address == "":
			g.nodes.WriteString("  " + strings.Join(nodes, "\n  ") + "\n")
		default:
			fmt.Fprintf(&g.nodes, "  subgraph b%d [%s]\n    %s\n  end\n", boxes, label(trail(stack.Address)),
				strings.Join(nodes, "\n    "))
			boxes++
		}
	}
	return drawn, left
}

// caption says what happens to a resource, and which of its own properties does that.
func caption(s severity, r *describe.Resource) string {
	text := strings.ToLower(looks[s].title)
	if r.Deferred != "" {
		text += " (deferred)"
	}
	if paths := culprits(r); len(paths) > 0 {
		text += ": " + paths[0]
	}
	return text
}

// drawCauses draws one arrow from each cause of a resource, labelled with the first property that it reaches.
func (g *graph) drawCauses(r *describe.Resource) {
	linked := map[string]bool{}
	link := func(causes []value.Cause, property string) {
		for _, c := range causes {
			if from := g.source(c); from != "" && !linked[from] {
				linked[from] = true
				g.arrow(from, property, g.ids[r])
			}
		}
	}
	link(existenceCauses(r), "")
	for _, change := range r.Changes {
		_, causes := ownEdit(change.Causes)
		top := change.Path[:min(len(change.Path), 2)]
		link(causes, localPath(top.String()))
	}
}

func (g *graph) crowded() bool {
	return g.detail < Full && (g.edges >= graphEdges || g.nodes.Len()+g.links.Len() > graphBytes)
}

func (g *graph) arrow(from, text, to string) {
	if g.crowded() {
		g.cut++
		return
	}
	if g.edges++; text != "" {
		text = "|" + label(text) + "|"
	}
	fmt.Fprintf(&g.links, "  %s -->%s %s\n", from, text, to)
}

// source returns the id of a cause's node, drawing it and its own causes the first time. It is "" if there is none.
func (g *graph) source(c value.Cause) string {
	if c.Kind == value.CauseResource && len(c.Because) == 0 {
		if g.ids[g.byAddress[c.Name]] == "" {
			g.cut++
		}
		return g.ids[g.byAddress[c.Name]]
	}
	name := causeName(c)
	if c.Kind == value.CauseResource {
		name = trail(c.Name) + " " + c.Detail
	}
	key := causeKey{label: label(name, place(c.Pos))}
	if len(c.Because) > 0 {
		key.chain = &c.Because[0]
	}
	if id := g.causeIDs[key]; id != "" {
		return id
	}
	if g.crowded() {
		g.cut++
		return ""
	}
	id := fmt.Sprintf("c%d", len(g.causeIDs))
	g.causeIDs[key] = id
	fmt.Fprintf(&g.nodes, "  %s([%s])\n", id, key.label)
	for _, because := range c.Because {
		if from := g.source(because); from != "" {
			g.arrow(from, "", id)
		}
	}
	return id
}

// label quotes lines for Mermaid, with a numeric entity for whatever it could take for syntax, Markdown, HTML,
// mathematics or an icon.
func label(lines ...string) string {
	var b strings.Builder
	for i, text := range slices.DeleteFunc(lines, func(text string) bool { return text == "" }) {
		if i > 0 {
			b.WriteString("<br>")
		}
		text = Escape(clip(text, longLabel))
		for at, r := range text {
			// Mermaid takes "fa:fa-x" for an icon, and "direction TB" for a statement even within quotes.
			syntax := r == ':' && strings.HasPrefix(text[at:], ":fa-") || r == ' ' &&
				strings.HasSuffix(text[:at], "direction")
			if !syntax && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,:-/()…", r)) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
	}
	return `"` + b.String() + `"`
}
