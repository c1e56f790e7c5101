package value_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/value"
)

const password = "hunter2"

// everyWay shows x under every verb, to both log handlers, and as JSON.
func everyWay(t *testing.T, x any) string {
	var out bytes.Buffer
	for _, verb := range "vsqdxXtfcUpbwT" {
		for _, flags := range []string{"", "+", "#", "-20", ".30"} {
			fmt.Fprintf(&out, "%"+flags+string(verb)+"\n", x)
		}
	}
	slog.New(slog.NewTextHandler(&out, nil)).Info("", "x", x)
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "x", x)
	if err := json.NewEncoder(&out).Encode(x); err != nil {
		t.Error(err)
	}
	return out.String()
}

func TestNothingShowsASecret(t *testing.T) {
	secret, p := str(password).Secret(), parameter("P")
	run := value.Concat(str(password), p).Secret()
	call, _ := value.Apply(value.Call{Args: []value.Value{str(password)}}).Secret().Call()
	choice, _ := branch(flag("C"), str(password), none).Secret().Choice()
	for name, v := range map[string]value.Value{
		"a string":               secret,
		"moved and explained":    secret.At(value.Pos{Line: 1}).Because(edit("e")),
		"in a map":               value.Map().With("a", value.List(secret)),
		"a whole list":           value.Strings(password).Secret(),
		"out of a secret map":    value.Map().With("a", str(password)).Secret().Get("a"),
		"put into a secret map":  value.Map().Secret().With("a", str(password)),
		"joined":                 value.Concat(str("a"), secret),
		"joined to an unknown":   value.Concat(secret, p),
		"joined again":           value.Concat(run, str("a")),
		"a part":                 run.Parts()[0],
		"an argument":            value.Apply(value.Call{Args: []value.Value{secret}}),
		"out of a secret call":   call.Args[0],
		"an outcome":             branch(flag("C"), secret, none),
		"out of a secret choice": choice.Cases[0].Value,
		"an unknown, revealed":   value.List(run).Reveal(),
	} {
		type hidden struct {
			v     value.Value
			list  []value.Value
			p     *value.Value
			boxed any
		}
		h := hidden{v, []value.Value{v}, &v, v}
		for _, x := range []any{v, &v, h, &h, struct{ V value.Value }{v}, map[string]any{"v": v}, v.Masked().Reveal(), v.Plain()} {
			shown := strings.ToLower(everyWay(t, x))
			if strings.Contains(shown, password) || strings.Contains(shown, hex.EncodeToString([]byte(password))) {
				t.Errorf("%s, as %T: shown in %s", name, x, shown)
			}
		}
	}
}

func TestRevealAndMask(t *testing.T) {
	plain := parse(t, `{"a": [1, true], "b": null}`)
	part := plain.With("a", plain.Get("a").Secret())
	if part.IsSecret() || !part.HasSecret() || !part.Find("a", "0").IsSecret() || plain.HasSecret() ||
		none.Secret().HasSecret() {
		t.Error("the marks are wrong")
	}
	if got := part.Masked(); got.String() != `{"a": "****", "b": null}` || got.HasSecret() {
		t.Errorf("masked: %v", got)
	}
	if got := part.Secret().Reveal(); got.String() != plain.String() || got.HasSecret() {
		t.Errorf("revealed: %v", got)
	}
}
