// Package changeset is the typed tree that holds two templates at once, as they are written.
//
// [Diff] builds it. Every [Node] has a [Kind], a [Scope] that is unique in the tree, a [Change], and its text on each
// side. Nothing is evaluated: a node whose text is the same is unchanged here, even if a parameter that it reads has
// another value. Package preproc gives the values, and package describe the plan.
//
// Look a node up with [Template.Resource] or [Template.Lookup], range over nodes with [All], [Changed] or [Of], or
// [Walk] the tree with a [Visitor].
//
// A tree is immutable and safe to share between goroutines. Its nodes are made when they are first asked for.
package changeset
