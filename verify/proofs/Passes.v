(* Yamada's passes only ever join neighbours, they can make any join, and they run out. *)
Require Export Subtrees.
Import Yamada.

Lemma pair_at k (l : list nat) : k + 1 < length l ->
  l = firstn k l ++ nth k l 0 :: nth (k + 1) l 0 :: skipn (k + 2) l.
Proof.
  revert l. induction k as [| k IH]; intros [| x l] ?; simpl in *; try lia.
  - destruct l; [simpl in *; lia | easy].
  - f_equal. apply IH. lia.
Qed.

Lemma pair_after (before : list nat) x y later :
  let l := before ++ x :: y :: later in
  let k := length before in
  firstn k l = before /\ nth k l 0 = x /\ nth (k + 1) l 0 = y /\ skipn (k + 2) l = later.
Proof. induction before; simpl in *; intuition congruence. Qed.

Lemma attach_joins st : has_pair st (focus st) = true ->
  joins (left_node st) (right_node st) (nodes st) (nodes (attach st (left_node st) (right_node st))) /\
  joins (right_node st) (left_node st) (nodes st) (nodes (attach st (right_node st) (left_node st))).
Proof. intros Pair%Nat.ltb_lt%pair_at. split; rewrite Pair at 1; constructor. Qed.

Lemma attach_shortens st h d : has_pair st (focus st) = true ->
  length (nodes st) = S (length (nodes (attach st h d))).
Proof.
  intros Pair%Nat.ltb_lt%pair_at. rewrite Pair at 1. cbn [attach nodes]. rewrite !app_length. simpl. lia.
Qed.

Section Passes.
Variables (n last_phase : nat) (is_put_off : nat -> nat -> nat -> bool).
Notation legal := (legal last_phase is_put_off).
Notation after := (after last_phase).
Notation go_on := (go_on last_phase).
Notation run := (run last_phase is_put_off).

Lemma go_on_keeps st : nodes (go_on st) = nodes st /\ built (go_on st) = built st.
Proof. unfold Yamada.go_on. now destruct (has_pair _ _), (this_pass st), (phase st <? last_phase). Qed.

Lemma arc_needs_a_pair st a : legal st a = true -> a = Left \/ a = Right -> has_pair st (focus st) = true.
Proof. unfold Yamada.legal. intros Legal [-> | ->]; destruct (this_pass st); lia. Qed.

Lemma subtrees_after st a : legal st a = true ->
  subtrees n (nodes st) (built st) -> subtrees n (nodes (after st a)) (built (after st a)).
Proof.
  intros Legal. pose proof (arc_needs_a_pair st a Legal) as Pair.
  destruct a; cbn [Yamada.after]; rewrite ?(proj1 (go_on_keeps _)), ?(proj2 (go_on_keeps _)); auto.
  all: apply subtrees_joins, attach_joins; auto.
Qed.

Lemma subtrees_run st actions last : run st actions last ->
  subtrees n (nodes st) (built st) -> subtrees n (nodes last) (built last).
Proof. induction 1; auto using subtrees_after. Qed.

(** Runs end. *)

Definition ready st :=
  1 <= length (nodes st) <= n /\
  phase st <= last_phase /\
  (length (nodes st) = 1 \/ focus st + 1 < length (nodes st)) /\
  match this_pass st with MustReturn | MustAttach => phase st = last_phase | _ => True end.

(* Each arc pays for two passes, and each phase for one. *)
Definition fuel st :=
  2 * (n * length (nodes st)) + n * (last_phase - phase st) +
  match this_pass st with
  | HasAttached => n + (length (nodes st) - focus st)
  | NothingAttached => length (nodes st) - focus st
  | MustReturn => 1
  | MustAttach => 0
  end.

Lemma shift_uses_fuel st : ready st -> legal st Shift = true ->
  ready (after st Shift) /\ fuel (after st Shift) < fuel st.
Proof.
  destruct st as [words ? now k pass]. unfold ready, fuel, Yamada.legal, Yamada.after, Yamada.go_on, has_pair.
  assert (now < last_phase -> n * (last_phase - now) = n * (last_phase - (now + 1)) + n) by nia.
  simpl. destruct pass; try easy; destruct (k + 1 + 1 <? _) eqn:?; simpl; try lia.
  destruct (now <? last_phase) eqn:?; simpl; lia.
Qed.

Lemma arc_uses_fuel st h d : ready st -> has_pair st (focus st) = true ->
  ready (go_on (attach st h d)) /\ fuel (go_on (attach st h d)) < fuel st.
Proof.
  intros Ready Pair. pose proof (attach_shortens st h d Pair) as Shorter. revert Ready Pair Shorter.
  unfold attach. generalize (firstn (focus st) (nodes st) ++ h :: skipn (focus st + 2) (nodes st)).
  intros joined. unfold ready, fuel, Yamada.go_on, has_pair. simpl. intros (? & ? & _) ? Shorter.
  rewrite Shorter in *. destruct (focus st + 1 <? length joined) eqn:?; simpl; lia.
Qed.

Lemma action_uses_fuel st a :
  ready st -> legal st a = true -> ready (after st a) /\ fuel (after st a) < fuel st.
Proof.
  intros Ready Legal. pose proof (arc_needs_a_pair st a Legal).
  destruct a; [now apply shift_uses_fuel | apply arc_uses_fuel; auto.. |].
  revert Ready Legal. unfold ready, fuel, Yamada.legal, has_pair. simpl. destruct (this_pass st); lia.
Qed.

Lemma run_uses_fuel st actions last : run st actions last -> ready st ->
  ready last /\ length actions + fuel last <= fuel st.
Proof.
  induction 1 as [| st a actions last Legal _ IH]; intros Ready; [easy |].
  destruct (action_uses_fuel st a Ready Legal) as [[? ?]%IH ?]. split; [easy | simpl; lia].
Qed.

Lemma stuck_with_one_subtree st : ready st -> (forall a, legal st a = false) -> exists r, nodes st = [r].
Proof.
  intros Ready Stuck. enough (length (nodes st) = 1) by (destruct (nodes st) as [| ? [|]]; easy || eauto).
  generalize (Stuck Shift), (Stuck Left), (Stuck (ReturnTo 0)). clear Stuck. revert Ready.
  unfold ready, Yamada.legal, may_attach, has_pair. destruct (this_pass st); lia.
Qed.

Theorem runs_end_in_trees : n >= 1 -> forall actions st, run (initial n) actions st ->
  length actions <= n * (2 * n + last_phase) /\
  ((forall a, legal st a = false) -> exists t, tree n true t /\ ends_in st t).
Proof.
  intros ? actions st Run.
  assert (L : length (range 1 (n + 1)) = n) by (unfold range; rewrite seq_length; lia).
  destruct (run_uses_fuel _ _ _ Run) as [Ready Fuel]; [unfold ready; simpl; lia |]. split.
  - assert (n <= n * length (nodes st)) by (destruct Ready; nia).
    unfold fuel in Fuel. cbn [initial nodes phase focus this_pass] in Fuel.
    rewrite L, !Nat.sub_0_r in Fuel. lia.
  - intros [r Last]%stuck_with_one_subtree; auto.
    pose proof (subtrees_run _ _ _ Run (single_words n)) as Subtrees.
    rewrite Last in Subtrees. apply last_subtree_is_a_tree in Subtrees as (t & ? & ?). unfold ends_in. eauto.
Qed.

(** Every tree has a run: Shift to the last phase, and then make one join in each pass. *)

Definition goes st last := exists actions, run st actions last /\ forall k, ~ In (ReturnTo k) actions.

Lemma goes_nowhere st : goes st st.
Proof. exists []. split; [constructor | easy]. Qed.

Lemma goes_by st a last :
  legal st a = true -> (forall k, a <> ReturnTo k) -> goes (after st a) last -> goes st last.
Proof. intros ? ? (actions & ? & ?). exists (a :: actions). split; [now constructor | firstorder]. Qed.

Lemma goes_on st middle last : goes st middle -> goes middle last -> goes st last.
Proof.
  intros (actions & Run & NoReturn). induction Run as [| st a]; [easy |]. intros Rest.
  apply (goes_by st a); [easy | | apply IHRun; [| easy]]; intros k ?; apply (NoReturn k); simpl; auto.
Qed.

Lemma go_on_stays words arcs now k pass : k + 1 < length words ->
  go_on (State words arcs now k pass) = State words arcs now k pass.
Proof. intros Pair%Nat.ltb_lt. unfold Yamada.go_on, has_pair. simpl. now rewrite Pair. Qed.

Lemma shifts words arcs now pass i j :
  pass = NothingAttached \/ pass = HasAttached -> i <= j -> j < length words ->
  goes (go_on (State words arcs now i pass)) (go_on (State words arcs now j pass)).
Proof.
  intros Pass. induction 1 as [| j _ IH]; intros ?; [apply goes_nowhere |].
  eapply goes_on; [apply IH; lia |]. rewrite (go_on_stays _ _ _ j), <- (Nat.add_1_r j) by lia.
  apply (goes_by _ Shift); [| easy | apply goes_nowhere].
  unfold Yamada.legal, has_pair. destruct Pass as [-> | ->]; simpl; lia.
Qed.

Definition new_pass words arcs now := State words arcs now 0 NothingAttached.

Lemma shifts_to_the_last_phase words arcs now : 2 <= length words -> now <= last_phase ->
  goes (new_pass words arcs now) (new_pass words arcs last_phase).
Proof.
  intros ? ?. enough (Each : forall later, now <= later -> later <= last_phase ->
    goes (new_pass words arcs now) (new_pass words arcs later)) by auto.
  induction 1 as [| later _ IH]; intros ?; [apply goes_nowhere |].
  eapply goes_on; [apply IH; lia |]. unfold new_pass at 1. rewrite <- go_on_stays by lia.
  eapply goes_on; [apply (shifts _ _ _ _ 0 (length words - 1)); auto; lia |].
  unfold Yamada.go_on, has_pair. simpl. replace (_ <? length words) with false by lia.
  replace (later <? last_phase) with true by lia. rewrite Nat.add_1_r. apply goes_nowhere.
Qed.

Lemma one_pass before x y later arcs a h d : a = Left /\ h = x /\ d = y \/ a = Right /\ h = y /\ d = x ->
  goes (new_pass (before ++ x :: y :: later) arcs last_phase)
    (new_pass (before ++ h :: later) ((h, d) :: arcs) last_phase).
Proof.
  intros Action. pose proof (app_length before (x :: y :: later)) as Old.
  pose proof (app_length before (h :: later)) as New.
  simpl in Old, New. unfold new_pass at 1. rewrite <- go_on_stays by lia.
  eapply goes_on; [apply (shifts _ _ _ _ 0 (length before)); auto; lia |]. rewrite go_on_stays by lia.
  apply (goes_by _ a).
  - unfold Yamada.legal, may_attach, has_pair. destruct Action as [[-> _] | [-> _]]; simpl; lia.
  - destruct Action as [[-> _] | [-> _]]; easy.
  - replace (after _ a)
      with (go_on (State (before ++ h :: later) ((h, d) :: arcs) last_phase (length before) HasAttached)).
    + eapply goes_on; [apply (shifts _ _ _ _ _ (length before + length later)); auto; lia |].
      unfold Yamada.go_on, has_pair. simpl. replace (_ <? _) with false by lia. apply goes_nowhere.
    + destruct (pair_after before x y later) as (First & X & Y & Rest).
      destruct Action as [(-> & -> & ->) | (-> & -> & ->)];
        unfold Yamada.after, attach, left_node, right_node.
      all: cbn [nodes built phase focus]; now rewrite First, X, Y, Rest.
Qed.

Lemma any_join h d words joined arcs now : joins h d words joined -> now <= last_phase ->
  goes (new_pass words arcs now) (new_pass joined ((h, d) :: arcs) last_phase).
Proof.
  intros Joins ?. apply (goes_on _ (new_pass words arcs last_phase)).
  - apply shifts_to_the_last_phase; [| easy]. destruct Joins; rewrite app_length; simpl; lia.
  - destruct Joins; [apply (one_pass _ _ _ _ _ Left) | apply (one_pass _ _ _ _ _ Right)]; auto.
Qed.

Lemma all_joins T words joined :
  shrinks T words joined -> forall arcs now, agrees T arcs = true -> now <= last_phase ->
  exists last, goes (new_pass words arcs now) last /\ nodes last = joined /\ agrees T (built last) = true.
Proof.
  induction 1 as [words | d words middle joined Joins _ IH]; intros arcs now Agrees ?.
  - exists (new_pass words arcs now). auto using goes_nowhere.
  - destruct (IH ((T d, d) :: arcs) last_phase) as (last & ? & ?); [simpl; lia | easy |].
    exists last. split; [| easy]. eapply goes_on; [apply any_join |]; eauto.
Qed.

Theorem every_tree_has_a_run : n >= 1 -> forall t, tree n true t ->
  exists actions st, run (initial n) actions st /\ ends_in st t /\ forall k, ~ In (ReturnTo k) actions.
Proof.
  intros Words t [L Span]%tree_is_span. destruct (tree_collapses _ n Words Span) as (r & Root & Shrinks).
  destruct (all_joins _ _ _ Shrinks [] 0) as (st & (actions & Run & NoReturn) & Last & Agrees);
    [easy | lia |].
  exists actions, st. split; [easy | split; [| easy]]. exists r. split; [easy |].
  pose proof (subtrees_run _ _ _ Run (single_words n)) as Cover. rewrite Last in Cover.
  apply last_subtree_covers in Cover. destruct (arcs_heads n _ Cover) as [_ Same].
  rewrite (proj1 (agrees_heads n _ t Cover L)) in Same by (simpl; lia). intro. now rewrite <- Same.
Qed.
End Passes.
