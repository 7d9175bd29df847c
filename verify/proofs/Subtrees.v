(* Joining neighbouring subtrees, in any order, makes exactly the trees with a single root. *)
Require Export Sums.

Lemma range_app i j k : i <= j <= k -> range i k = range i j ++ range j k.
Proof.
  intros. unfold range. replace (k - i) with (j - i + (k - j)) by lia. rewrite seq_app. do 2 f_equal. lia.
Qed.

Lemma range_one i : range i (i + 1) = [i].
Proof. unfold range. now replace (i + 1 - i) with 1 by lia. Qed.

(* The arc h → d joins two neighbours of the list, and h takes their place. *)
Inductive joins (h d : nat) : list nat -> list nat -> Prop :=
| head_on_the_left before later : joins h d (before ++ h :: d :: later) (before ++ h :: later)
| head_on_the_right before later : joins h d (before ++ d :: h :: later) (before ++ h :: later).

Lemma joins_rearranges h d nodes joined : joins h d nodes joined -> Permutation nodes (d :: joined).
Proof. intros []; rewrite <- !Permutation_middle; auto using perm_swap. Qed.

Section Forests.
Variable n : nat.

(* The subtrees of these nodes lie side by side, and cover the words from [first] to n. *)
Fixpoint forest T first (nodes : list nat) :=
  match nodes with
  | [] => first = n + 1
  | x :: later => exists last, first <= x <= last /\ span true T x first /\ span true T x last /\
      forest T (last + 1) later
  end.

Lemma forest_joins T h d nodes joined first : joins h d nodes joined -> T d = h -> 0 < first ->
  forest T first nodes -> forest T first joined.
Proof.
  intros Joins Head. revert first.
  destruct Joins as [before later | before later]; induction before as [| x before IH]; simpl; intros first ?.
  2, 4: intros (last & ? & ? & ? & ?); exists last; do 3 (split; [easy |]); apply IH; [lia | easy].
  all: intros (middle & ? & ? & ? & last & ? & ? & ? & ?); exists last.
  all: assert (span true T h d) by (eapply (arc_join true T h d _ _ middle); cycle 5; eauto; lia).
  all: split; [lia | split; [| split]]; auto; apply (span_join true T h d); auto; lia.
Qed.

Definition subtrees nodes (built : list arc) :=
  Permutation (nodes ++ map snd built) (range 1 (n + 1)) /\
  forall T, agrees T built = true -> forest T 1 nodes.

Lemma single_words : subtrees (range 1 (n + 1)) [].
Proof.
  split; [simpl; now rewrite app_nil_r |]. intros T _. unfold range.
  assert (Total : 1 + (n + 1 - 1) = n + 1) by lia. revert Total. generalize (n + 1 - 1).
  generalize 1 at 1 3 4.
  intros first count. revert first. induction count as [| count IH]; intros first ?; simpl; [lia |].
  exists first. rewrite Nat.add_1_r. repeat (split; [lia || apply span_empty |]). apply IH. lia.
Qed.

Lemma subtrees_joins h d nodes joined built : joins h d nodes joined ->
  subtrees nodes built -> subtrees joined ((h, d) :: built).
Proof.
  intros Joins [Words Forest]. split.
  - rewrite <- Words, (joins_rearranges _ _ _ _ Joins). symmetry. apply Permutation_middle.
  - intros T [?%Nat.eqb_eq ?]%andb_true_iff. apply (forest_joins T h d nodes); auto.
Qed.

Lemma subtrees_are_few nodes built : subtrees nodes built -> length nodes <= n.
Proof.
  intros [Words%Permutation_length _]. unfold range in Words. rewrite app_length, seq_length in Words. lia.
Qed.

Lemma last_subtree_covers r built : subtrees [r] built -> covers (fun d => 1 <= d <= n) ((0, r) :: built).
Proof.
  intros [Words _]. change ([r] ++ map snd built) with (map snd ((0, r) :: built)) in Words. split.
  - apply (Permutation_NoDup (Permutation_sym Words)), seq_NoDup.
  - intros d. rewrite Words, in_range. lia.
Qed.

Lemma last_subtree_is_a_tree r built : subtrees [r] built ->
  exists t, tree n true t /\ same_arcs ((0, r) :: built) (arcs t).
Proof.
  intros Subtrees. pose proof (last_subtree_covers _ _ Subtrees) as Cover.
  destruct (arcs_heads n _ Cover) as [L Same]. set (t := heads n _) in *.
  exists t. split; [| intro; now rewrite <- Same]. apply tree_is_span. split; [easy |].
  destruct (proj1 (andb_true_iff _ _) (proj2 (agrees_heads n _ t Cover L) eq_refl))
    as [Root%Nat.eqb_eq Agrees].
  destruct (proj2 Subtrees _ Agrees) as (last & ? & ? & ? & Last). simpl in Last, Root.
  replace n with last by lia. apply (span_join true _ 0 r); auto; try lia.
  apply (arc_join true _ 0 r 0 r 0); auto using span_empty; lia.
Qed.
End Forests.

Section Shrinking.
Variable T : nat -> nat.

(* Arcs of T can join the first list down to the second. *)
Inductive shrinks : list nat -> list nat -> Prop :=
| no_join nodes : shrinks nodes nodes
| one_more_join d nodes joined last : joins (T d) d nodes joined -> shrinks joined last -> shrinks nodes last.

Lemma shrinks_on a b c : shrinks a b -> shrinks b c -> shrinks a c.
Proof. induction 1; eauto using one_more_join. Qed.

Lemma shrinks_app a a' b b' : shrinks a a' -> shrinks b b' -> shrinks (a ++ b) (a' ++ b').
Proof.
  intros A B. apply (shrinks_on _ (a' ++ b)).
  - induction A as [| d ? ? ? Joins _ IH]; [constructor |]. apply (one_more_join d) with (2 := IH).
    destruct Joins; rewrite <- !app_assoc; constructor.
  - induction B as [| d ? ? ? Joins _ IH]; [constructor |]. apply (one_more_join d) with (2 := IH).
    destruct Joins; rewrite !app_assoc; constructor.
Qed.

(* The words first..last can be joined into one subtree, with the head x. *)
Definition collapses first last x := shrinks (range first (last + 1)) [x].

Lemma both_sides first last x : first <= x <= last -> collapses first x x -> collapses x last x ->
  collapses first last x.
Proof.
  unfold collapses. intros ? Left Right. apply shrinks_on with (2 := Right).
  rewrite (range_app first (x + 1)), (range_app x (x + 1)), range_one by lia.
  apply shrinks_app; [easy | constructor].
Qed.

Lemma side_by_side first middle last x y head : first <= middle < last ->
  collapses first middle x -> collapses (middle + 1) last y ->
  head = x /\ T y = x \/ head = y /\ T x = y -> collapses first last head.
Proof.
  unfold collapses. intros ? Left Right Arc. rewrite (range_app first (middle + 1)) by lia.
  apply (shrinks_on _ _ _ (shrinks_app _ _ _ _ Left Right)). destruct Arc as [[-> <-] | [-> <-]].
  - apply (one_more_join y _ _ _ (head_on_the_left _ _ [] [])), no_join.
  - apply (one_more_join x _ _ _ (head_on_the_right _ _ [] [])), no_join.
Qed.

Lemma span_collapses h e : span true T h e ->
  (h <= e -> collapses h e h) /\ (e <= h -> collapses e h h).
Proof.
  remember (h - e + (e - h)) as k eqn:E. revert h e E. induction k as [k IH] using lt_wf_ind.
  intros h e -> Span. destruct (Nat.eq_dec h e) as [-> |].
  { unfold collapses. rewrite range_one. split; constructor. }
  assert (Shorter : forall a b, span true T a b -> a - b + (b - a) < h - e + (e - h) ->
    (a <= b -> collapses a b a) /\ (b <= a -> collapses b a a)) by eauto.
  destruct (span_split true T h e) as (d & ? & [Arc Head] & Outer); auto. split; intros ?.
  - destruct (arc_split true T h d h d) as (r & ? & _ & Left & Right); auto; try lia.
    apply (side_by_side h r e h d); [lia | apply (Shorter _ _ Left); lia | | auto].
    apply both_sides; [lia | apply (Shorter _ _ Right); lia | apply (Shorter _ _ Outer); lia].
  - destruct (arc_split true T h d d h) as (r & ? & _ & Left & Right); auto; try lia.
    apply (side_by_side e r h d h); [lia | | apply (Shorter _ _ Right); lia | auto].
    apply both_sides; [lia | apply (Shorter _ _ Outer); lia | apply (Shorter _ _ Left); lia].
Qed.

Lemma tree_collapses n : n >= 1 -> span true T 0 n -> exists r, T r = 0 /\ collapses 1 n r.
Proof.
  intros ? Span. destruct (span_split true T 0 n) as (r & ? & [Arc Root] & Right); [lia | easy |].
  destruct (arc_split true T 0 r 0 r) as (middle & _ & Single & _ & Left); auto; try lia.
  rewrite Single in Left by easy. exists r. split; [easy |].
  apply both_sides; [lia | apply (span_collapses _ _ Left); lia | apply (span_collapses _ _ Right); lia].
Qed.
End Shrinking.
