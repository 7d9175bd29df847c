(* The arcs that the back-trace finds in a span are a span, and their score is the chart's entry. *)
Require Export Best Eisner.

Notation distance h e := (h - e + (e - h)).

Lemma in_dependents h e d : In d (dependents h e) <-> beyond h e d.
Proof. unfold dependents. destruct (h <? e) eqn:?; rewrite in_range; lia. Qed.

Lemma in_splits single h d r : h <> d ->
  In r (splits single h d) <-> min h d <= r < max h d /\ (single = true -> h = 0 -> r = 0).
Proof. intros. unfold splits. destruct (_ && _) eqn:?; rewrite in_range; lia. Qed.

Lemma nonempty {A} (x : A) l : In x l -> l <> [].
Proof. now intros ? ->. Qed.

Lemma covers_ext (D D' : nat -> Prop) m : covers D m -> (forall d, D d <-> D' d) -> covers D' m.
Proof. intros [? I] E. split; [easy |]. intros d. now rewrite I. Qed.

Section Chart.
Variable single : bool.
Context {K : semiring}.
Add Ring K : (laws K).
Variable f : nat -> nat -> K.

Lemma enough_depth depth other h e : distance h e <= depth -> distance h e <= other ->
  complete single f depth h e = complete single f other h e.
Proof.
  revert other h e.
  induction depth as [| depth IH]; intros [| other] h e ? ?; simpl; destruct (h =? e) eqn:?; try easy;
    try lia.
  apply sum_ext. intros d ?%in_dependents. f_equal; [| apply IH; lia].
  unfold incomplete. f_equal. apply sum_ext. intros r [? _]%in_splits; [| lia].
  f_equal; apply IH; lia.
Qed.

(* So one chart, of depth n, satisfies the recurrence. *)
Lemma chart_recurrence n h e : distance h e <= n ->
  let C := complete single f n in
  C h e = if h =? e then one else sum (dependents h e) (fun d => incomplete single f C h d ⊗ C d e).
Proof. intros ? C. unfold C at 1. now rewrite (enough_depth n (S n)) by lia. Qed.

Lemma weight_of_rearranged m m' : Permutation m m' -> weight f m = weight f m'.
Proof. induction 1; simpl; try congruence. ring. Qed.
End Chart.

Section BackTrace.
Variables (n : nat) (single : bool).
Context {K : scores}.
Add Ring K : (laws K).
Variable argmax : list nat -> (nat -> K) -> nat.
Hypothesis Argmax : is_argmax argmax.

(* The arcs m are a complete span from h to e. *)
Definition is_span (m : list arc) h e :=
  covers (fun d => beyond h e d) m /\ forall T, agrees T m = true -> span single T h e.

Lemma no_arcs_are_a_span h : is_span [] h h.
Proof. split; [split; [constructor | simpl; lia] | intros; apply span_empty]. Qed.

Lemma spans_join h d e r m1 m2 m3 : 0 < e -> In d (dependents h e) -> In r (splits single h d) ->
  is_span m1 (min h d) r -> is_span m2 (max h d) (r + 1) -> is_span m3 d e ->
  is_span ((h, d) :: m1 ++ m2 ++ m3) h e.
Proof.
  intros ? ?%in_dependents [? ?]%in_splits [Cover1 Span1] [Cover2 Span2] [Cover3 Span3]; [| lia]. split.
  - assert (Cover : covers (eq d) [(h, d)]) by (split; simpl; [repeat constructor |]; tauto).
    eapply covers_ext.
    + refine (covers_app _ _ _ _ _ Cover (covers_app _ _ _ _ _ Cover1 (covers_app _ _ _ _ _ Cover2 Cover3)));
        simpl; lia.
    + simpl. lia.
  - intros T. simpl. rewrite !agrees_app, !andb_true_iff, Nat.eqb_eq. intros (? & ? & ? & ?).
    apply (span_join _ T h d e); auto. apply (arc_join _ T h d (min h d) (max h d) r); auto. lia.
Qed.

Lemma trace_is_best f depth h e : distance h e <= depth -> depth <= n -> 0 < e \/ h = e ->
  let m := trace n single f argmax depth h e in
  is_span m h e /\ weight f m = complete single f n h e.
Proof.
  revert h e. induction depth as [| depth IH]; intros h e ? ? ?; simpl.
  all: rewrite (chart_recurrence single f n h e) by lia; destruct (Nat.eqb_spec h e) as [-> |]; try lia.
  1, 2: split; [apply no_arcs_are_a_span | easy].
  assert (Words : dependents h e <> []) by (apply (nonempty e), in_dependents; lia).
  rewrite (sum_at_argmax argmax) by easy. set (d := argmax (dependents h e) _).
  assert (Child : In d (dependents h e)) by now apply Argmax.
  pose proof (proj1 (in_dependents _ _ _) Child). clearbody d.
  assert (Splits : splits single h d <> []) by (apply (nonempty (min h d)), in_splits; lia).
  unfold incomplete. rewrite (sum_at_argmax argmax) by easy. set (r := argmax (splits single h d) _).
  assert (Split : In r (splits single h d)) by now apply Argmax.
  assert (min h d <= r < max h d) by (apply in_splits in Split; lia). clearbody r.
  destruct (IH (min h d) r) as [? <-]; [lia.. |].
  destruct (IH (max h d) (r + 1)) as [? <-]; [lia.. |].
  destruct (IH d e) as [? <-]; [lia.. |].
  split; [apply (spans_join h d e r); auto; lia |]. simpl. rewrite !weight_app. ring.
Qed.

Lemma back_trace_is_a_tree f : exists t,
  tree n single t /\ same_arcs (back_trace n single f argmax) (arcs t) /\ score f t = eisner n single f.
Proof.
  destruct (trace_is_best f n 0 n) as [[Cover Span] Weight]; [lia.. |].
  unfold back_trace, eisner. set (m := trace _ _ _ _ _ _ _) in *.
  assert (Words : covers (fun d => 1 <= d <= n) m) by (apply (covers_ext _ _ _ Cover); lia).
  destruct (arcs_heads n m Words) as [L Same]. exists (heads n m). split; [| split].
  - apply tree_is_span. split; [easy |]. now apply Span, (agrees_heads n).
  - intro. now rewrite <- Same.
  - unfold score. now rewrite <- (weight_of_rearranged f _ _ Same).
Qed.
End BackTrace.

Theorem back_trace_is_best n single (K : scores) (f : nat -> nat -> K) argmax RA FA :
  is_argmax argmax -> within_sentence n RA ->
  let allowed t := tree n single t /\ satisfies RA FA t in
  (exists t, allowed t /\ score f t <> zero) ->
  exists t, same_arcs (back_trace n single (constrained f RA FA) argmax) (arcs t) /\ best_among f allowed t.
Proof.
  intros Argmax Words allowed (some & Allowed & Finite).
  destruct (back_trace_is_a_tree n single argmax Argmax (constrained f RA FA)) as (t & Tree & Same & Score).
  pose proof (fun other => sums_bound f _ _ other (algorithm2_sums single n f RA FA Words)) as Bound.
  unfold algorithm2 in Bound. rewrite <- Score in Bound. unfold score at 2 in Bound.
  rewrite weight_constrained in Bound. exists t. split; [easy |].
  (* If t broke a constraint, it would score -∞, and so would every allowed tree. *)
  destruct (spared RA FA (arcs t)) eqn:Spared; [| now apply Bound, at_most_zero in Allowed].
  split; [| exact Bound]. split; [easy |]. exact (proj1 (spared_iff n RA FA t Words (proj1 Tree)) Spared).
Qed.
