(* Being a tree is a condition on pairs of arcs, in linear arithmetic, and a tree splits into Eisner's spans
   in exactly one way. T d is the head of d, and D a set of words. *)
From Coq Require Export Lia Permutation ZifyBool.
Require Export Statements.

Lemma in_range i j x : In x (range i j) <-> i <= x < j.
Proof. unfold range. rewrite in_seq. lia. Qed.

Lemma in_arcs t h d : In (h, d) (arcs t) <-> 1 <= d <= length t /\ head_of t d = h.
Proof.
  unfold arcs. rewrite in_map_iff. setoid_rewrite in_seq. split.
  - intros (x & [= <- <-] & ?). lia.
  - intros [? <-]. exists d. split; [easy | lia].
Qed.

Lemma mem_In a l : mem a l = true <-> In a l.
Proof.
  unfold mem. rewrite existsb_exists. split.
  - intros (b & ? & ?). replace a with b; auto. destruct a, b; simpl in *. f_equal; lia.
  - exists a. split; [easy | lia].
Qed.

(* The arcs m give one head to each word of D. *)
Definition covers (D : nat -> Prop) (m : list arc) := NoDup (map snd m) /\ forall d, In d (map snd m) <-> D d.

(* The list of heads that such arcs give to the words 1..n. *)
Definition heads n (m : list arc) :=
  map (fun d => fst (hd (0, 0) (filter (fun a => snd a =? d) m))) (seq 1 n).

Lemma arcs_heads n m : covers (fun d => 1 <= d <= n) m ->
  length (heads n m) = n /\ Permutation m (arcs (heads n m)).
Proof.
  intros [N I]. assert (L : length (heads n m) = n) by (unfold heads; now rewrite map_length, seq_length).
  split; auto. apply NoDup_Permutation_bis; [now apply NoDup_map_inv in N | |].
  - unfold arcs, arc. rewrite map_length, L, <- (map_length snd m).
    apply NoDup_incl_length; [apply seq_NoDup |].
    intros d ?%in_seq. apply I. lia.
  - intros [h d] A. pose proof (proj1 (I d) (in_map snd _ _ A)). apply in_arcs. split; [lia |].
    unfold head_of, heads. erewrite nth_indep, (map_nth _ _ 0), seq_nth
      by (rewrite ?map_length, ?seq_length; lia).
    replace (1 + (d - 1)) with d by lia. clear - N A. induction m as [| [g e] m IH]; [easy |].
    inversion_clear N. destruct A as [[= -> ->] | A]; simpl; [now rewrite Nat.eqb_refl |].
    destruct (Nat.eqb_spec e d) as [-> |]; auto. now apply (in_map snd) in A.
Qed.

Notation inside h d x := (h < x < d \/ d < x < h).
Notation within h d x := (h <= x <= d \/ d <= x <= h).
Notation beyond h e x := (h < x <= e \/ e <= x < h).

(* The child of h that is nearest to a, among the words a..b. *)
Lemma nearest_child (T : nat -> nat) h a b : (forall x, within a b x -> T x <> h) \/
  exists r, within a b r /\ T r = h /\ forall x, beyond r a x -> T x <> h.
Proof.
  remember (a - b + (b - a)) as k eqn:E. revert b E. induction k; intros b E.
  - destruct (Nat.eq_dec (T b) h); [right; exists b; repeat split; lia | left; intros; now replace x with b
      by lia].
  - destruct (IHk (if a <? b then b - 1 else b + 1)) as [N | (r & ? & ?)]; destruct (a <? b) eqn:?; try lia.
    3, 4: right; exists r; split; [lia | easy].
    all: destruct (Nat.eq_dec (T b) h); [right; exists b; repeat split; intros; try apply N; lia |].
    all: left; intros x ?; destruct (Nat.eq_dec x b) as [-> |]; auto; apply N; lia.
Qed.

Section Trees.
Variable single : bool.

(* g → e does not cross h → d, does not put h's head under h → d,
   and is not a second arc from a single ROOT. *)
Definition respects h d g e :=
  (inside h d e -> within h d g) /\ (inside h d g -> within h d e) /\ (e = h -> ~ within h d g) /\
  (single = true -> h = 0 -> g = 0 -> d = e).
Definition nested T (D : nat -> Prop) := forall d e, D d -> D e -> respects (T d) d (T e) e.
Definition span T h e := (forall d, beyond h e d -> within h e (T d)) /\ nested T (fun d => beyond h e d).

Lemma nested_sub T (D D' : nat -> Prop) : nested T D -> (forall d, D' d -> D d) -> nested T D'.
Proof. unfold nested. auto. Qed.

Lemma nested_union T (D1 D2 D : nat -> Prop) : nested T D1 -> nested T D2 ->
  (forall d, D d -> D1 d \/ D2 d) ->
  (forall d e, D1 d -> D2 e -> respects (T d) d (T e) e /\ respects (T e) e (T d) d) -> nested T D.
Proof. intros N1 N2 U X d e [|]%U [|]%U; auto; [apply (X d e) | apply (X e d)]; auto. Qed.

Lemma nested_one T d : T d <> d -> nested T (eq d).
Proof. intros ? ? ? <- <-. unfold respects. lia. Qed.

(* This stands in for "no cycle": some word of any interval has its head outside it. *)
Lemma no_closed_interval T D a b : nested T D -> a <= b -> (forall d, a <= d <= b -> D d /\ a <= T d <= b) ->
  False.
Proof.
  intros N. induction b as [b IH] using lt_wf_ind. intros ? B. destruct (B b) as [Db ?]; [lia |].
  assert (T b < b) by (destruct (N b b Db Db) as (_ & _ & ? & _); lia).
  apply (IH (T b)); try lia. intros d ?. destruct (B d) as [Dd ?]; [lia |]. split; auto.
  destruct (N b d Db Dd) as (_ & ? & ? & _), (N d b Dd Db) as (_ & _ & ? & _). lia.
Qed.

(* Among the words up to j, the descendants of i to its right end at some r. *)
Lemma right_edge T D i j : nested T D -> i <= j -> (forall d, i < d <= j -> D d) -> exists r, i <= r <= j /\
  (forall d, i < d <= r -> i <= T d <= r) /\ (forall d, r < d <= j -> ~ i <= T d <= r).
Proof.
  intros N. induction 1 as [| j ? IH]; intros HD; [exists i; repeat split; lia |].
  destruct IH as (r & ? & A & B); [intros; apply HD; lia |].
  assert (i <= T (S j) <= r \/ ~ i <= T (S j) <= r) as [|] by lia; [exists (S j) | exists r].
  all: split; [lia | split; intros d ?]; auto; try lia; destruct (Nat.eq_dec d (S j)) as [-> |]; try lia.
  - destruct (N (S j) d) as [? _]; try (apply HD; lia). specialize (A d). lia.
  - apply B. lia.
Qed.

Lemma span_empty T h : span T h h.
Proof. split; intro; lia. Qed.

(* A complete span splits at the outermost child of its head. *)
Lemma span_split T h e : h <> e -> span T h e -> exists r, beyond h e r /\ (span T h r /\ T r = h) /\
  span T r e.
Proof.
  intros ? [B N]. assert (exists b, forall x, within e b x <-> beyond h e x) as [b Hb].
  { destruct (le_lt_dec h e); [exists (h + 1) | exists (h - 1)]; lia. }
  destruct (nearest_child T h e b) as [No | (r & Hr%Hb & Tr & No)].
  - exfalso. setoid_rewrite Hb in No.
    destruct (le_lt_dec h e);
      [apply (no_closed_interval T _ (h + 1) e N) | apply (no_closed_interval T _ e (h - 1) N)].
    all: try lia; intros d ?; specialize (B d); specialize (No d); lia.
  - exists r. repeat apply conj; auto; try (apply (nested_sub _ _ _ N); lia); intros d ?.
    + destruct (Nat.eq_dec d r) as [-> |]; [lia |]. destruct (N r d) as [? _]; lia.
    + specialize (B d). specialize (No d). destruct (N r d) as (_ & ? & _); lia.
Qed.

Lemma span_join T h r e : 0 < e -> beyond h e r -> span T h r -> T r = h -> span T r e -> span T h e.
Proof.
  intros ? ? [B1 N1] ? [B2 N2]. split; [intros d; specialize (B1 d); specialize (B2 d); lia |].
  apply (nested_union _ _ _ _ N1 N2); [lia |]. intros x y Hx Hy. specialize (B1 x Hx). specialize (B2 y Hy).
  assert (x = r -> T x = h) by congruence. unfold respects. repeat apply conj; lia.
Qed.

(* An incomplete span is two complete spans, back to back, and the arc between their heads. *)
Lemma arc_split T h d i j : i = min h d -> j = max h d -> h <> d -> span T h d -> T d = h ->
  exists r, i <= r < j /\ (single = true -> h = 0 -> r = 0) /\ span T i r /\ span T j (r + 1).
Proof.
  intros ? ? ? [B N] ?. destruct (right_edge T _ i (j - 1) N) as (r & ? & A1 & A2); try lia.
  exists r. repeat apply conj; try (apply (nested_sub _ _ _ N)); try lia.
  - intros. destruct (Nat.eq_dec r 0); [easy | exfalso]. apply (no_closed_interval T _ 1 r N); [lia |].
    intros x ?. specialize (A1 x). destruct (N d x) as (_ & _ & _ & ?); lia.
  - intros x. specialize (A1 x). lia.
  - intros x. specialize (A2 x). specialize (B x). lia.
Qed.

Lemma arc_join T h d i j r : i = min h d -> j = max h d -> 0 < d -> i <= r < j ->
  (single = true -> h = 0 -> r = 0) ->
  span T i r -> span T j (r + 1) -> T d = h -> span T h d.
Proof.
  intros ? ? ? ? ? [B1 N1] [B2 N2] E.
  assert (B : forall x, i < x < j -> (x <= r /\ i <= T x <= r) \/ (r < x /\ r < T x <= j)).
  { intros x. specialize (B1 x). specialize (B2 x). lia. }
  clear B1 B2. split; [intros x; specialize (B x); destruct (Nat.eq_dec x d) as [-> |]; lia |].
  apply (nested_union T (fun x => i < x < j) (eq d)); [| apply nested_one; lia | lia |].
  - apply (nested_union _ _ _ _ N1 N2); [lia |]. intros x y ? ?.
    assert (i < x <= r /\ i <= T x <= r /\ r < y < j /\ r < T y <= j) as X
      by (pose proof (B x); specialize (B y); lia).
    clear - X. unfold respects. repeat apply conj; lia.
  - intros x ? Hx <-. specialize (B x Hx). unfold respects. repeat apply conj; lia.
Qed.

(* Whatever passes from heads to their children passes from the head of a span to all its words. *)
Lemma span_descends T (P : nat -> Prop) h e : span T h e -> P h ->
  (forall d, beyond h e d -> P (T d) -> P d) -> forall d, beyond h e d -> P d.
Proof.
  remember (h - e + (e - h)) as k eqn:E. revert h e E. induction k as [k IH] using lt_wf_ind.
  intros h e -> Sp Ph Down d ?. destruct (span_split T h e) as (r & ? & [Sr Tr] & Se); [lia | easy |].
  assert (P r) by (apply Down; [easy | now rewrite Tr]).
  destruct (arc_split T h r _ _ eq_refl eq_refl) as (m & ? & _ & Si & Sj); [lia | easy.. |].
  assert (P (min h r)) by now apply Nat.min_case. assert (P (max h r)) by now apply Nat.max_case.
  assert (d = r \/ beyond r e d \/ beyond (min h r) m d \/ beyond (max h r) (m + 1) d) as [-> | [? | [? | ?]]]
    by lia;
    [easy | eapply IH with (3 := Se) | eapply IH with (3 := Si) | eapply IH with (3 := Sj)].
  all: try reflexivity; auto; try lia; intros x ?; apply Down; lia.
Qed.

Theorem tree_is_span n t : tree n single t <-> length t = n /\ span (head_of t) 0 n.
Proof.
  unfold tree. split.
  - intros (<- & Under & Cross & One). split; [easy |].
    assert (X : forall d e, 1 <= d <= length t -> 1 <= e <= length t ->
      (inside (head_of t d) d e -> within (head_of t d) d (head_of t e)) /\
      (inside (head_of t d) d (head_of t e) -> within (head_of t d) d e)).
    { intros d e ? ?. pose proof (Cross (head_of t d, d) (head_of t e, e)) as C1.
      pose proof (Cross (head_of t e, e) (head_of t d, d)) as C2. rewrite !in_arcs in *. simpl in *. lia. }
    split.
    + intros d ?. destruct (Under d) as [| h d Hh [_ ->]%in_arcs]; try lia.
      destruct Hh as [| ? ? _ ?%in_arcs]; lia.
    + intros d e ? ?. repeat apply conj; try (apply X; lia); [| intros; apply One; rewrite ?in_arcs; lia].
      (* Otherwise the heads never lead out of the words from e to d. *)
      intros He ?. enough (forall x, under_root t x -> ~ within e d x) as Out
        by (apply (Out d); [apply Under |]; lia).
      induction 1 as [| h x _ IH [Hx <-]%in_arcs]; [lia |].
      destruct (X d x) as [? _]; try lia.
      destruct (Nat.eq_dec x d) as [-> |]; [| destruct (Nat.eq_dec x e) as [-> |]]; lia.
  - intros [<- Sp]. pose proof Sp as [_ N]. repeat apply conj; auto.
    + intros d ?. apply (span_descends _ _ _ _ Sp); [constructor | | lia].
      intros x ? Hx. apply (child _ _ _ Hx), in_arcs. lia.
    + intros [h d] [g e] [? <-]%in_arcs [? <-]%in_arcs. simpl. destruct (N d e) as (? & ? & _); lia.
    + intros ? d e []%in_arcs []%in_arcs. apply (N d e); auto; lia.
Qed.
End Trees.
