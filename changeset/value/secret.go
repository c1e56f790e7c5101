package value

// Mask is what stands for a secret wherever a value is shown.
const Mask = "****"

// IsSecret reports whether v as a whole is marked secret.
func (v Value) IsSecret() bool { return v.Holds(isSecret) }

// HasSecret reports whether v or anything within it is marked secret.
func (v Value) HasSecret() bool { return v.Holds(hasSecret) }

// Secret returns v with the secret mark on it and on everything within it.
func (v Value) Secret() Value {
	if !v.Exists() || v.IsSecret() {
		return v
	}
	n := v.Rewrite(func(_ string, m Value) Value { return m.Secret() }).edit()
	n.flags |= isSecret | hasSecret
	return Value{n}
}

// Reveal returns v with no secret mark on anything that is known.
func (v Value) Reveal() Value {
	if !v.HasSecret() || v.Kind() == KindUnknown {
		return v
	}
	n := v.Rewrite(func(_ string, m Value) Value { return m.Reveal() }).edit()
	n.flags &^= isSecret | hasSecret
	for _, m := range n.members() {
		n.flags |= m.Value.n.flags & hasSecret // an unknown keeps its mark
	}
	return Value{n}
}

// Masked returns v with each secret replaced by the plain string [Mask].
func (v Value) Masked() Value {
	switch {
	case !v.HasSecret():
		return v
	case v.IsSecret():
		return String(Mask).At(v.Pos())
	}
	return v.Rewrite(func(_ string, m Value) Value { return m.Masked() })
}
