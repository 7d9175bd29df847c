(* A best tree is reachable at the start, and one still is after each move that has the largest reward. *)
Require Export Best Steps.

Section BetaZero.
Variables (n : nat) (single : bool).
Context {K : scores}.
Variable f : nat -> nat -> K.
Notation chosen := (chosen_at_beta_zero n single f).

Lemma chosen_iff st m : chosen st m = true <-> legal n single st m = true /\
  forall other, legal n single st other = true -> reward n single f st other ≤ reward n single f st m.
Proof.
  unfold chosen_at_beta_zero. rewrite andb_true_iff, forallb_forall. setoid_rewrite filter_In.
  pose proof in_moves. firstorder.
Qed.

Definition on_course st := exists t, reachable n single st t /\ best_among f (tree n single) t.

Lemma on_course_initial : on_course initial.
Proof.
  pose proof (eisner_sums single n f) as Sums.
  destruct (proj2 (has_tree_iff n single _ (sound_initial n)) (alive_initial n single)) as (some & ? & _).
  destruct (sums_attained f _ _ Sums) as (t & Tree & Score); [eauto |]. exists t. split.
  - apply reachable_iff; [apply sound_initial |]. split; [easy |]. split; [easy |].
    intros d ? _. unfold live. simpl. lia.
  - split; [easy |]. rewrite Score. intros other. now apply sums_bound.
Qed.

Lemma on_course_after st m : sound n st -> alive n single st -> chosen st m = true ->
  on_course st -> on_course (after st m).
Proof.
  intros I Al [Taken Largest]%chosen_iff (t & Reach & _ & Best).
  apply legal_iff_tree in Taken as [P HasTree]; auto.
  (* The best tree t lies behind some legal move, whose reward is no larger than m's. *)
  destruct (reachable_after n single st m t I P Reach) as (other & P' & Reach').
  assert (Legal : legal n single st other = true) by (apply legal_iff_tree; unfold has_tree; eauto).
  destruct (sums_attained f _ _ (reward_sums n single K f st m I P) HasTree) as (t' & Reach'' & Score).
  exists t'. split; [easy |]. split; [apply Reach'' |]. intros rival Tree. rewrite Score.
  apply (transitive K _ _ _ (Best rival Tree)), (transitive K _ (reward n single f st other)); auto.
  now apply (sums_bound f _ _ t (reward_sums n single K f st other I P')).
Qed.

Lemma on_course_run st ms last : run chosen st ms last -> sound n st -> alive n single st -> on_course st ->
  run (legal n single) st ms last /\ on_course last.
Proof.
  induction 1 as [| st m ms last Chosen _ IH]; intros I Al Course; [split; [constructor | easy] |].
  pose proof (proj1 (proj1 (chosen_iff _ _) Chosen)) as Legal.
  destruct (proj1 (legal_iff n single st m I Al) Legal).
  destruct IH; auto using sound_after, on_course_after. split; [now constructor | easy].
Qed.

Lemma some_move_is_chosen st :
  sound n st -> alive n single st -> front st <= n -> exists m, chosen st m = true.
Proof.
  intros I Al ?. destruct (alive_moves n single st I Al) as [[_ ?] | [some Legal]]; [lia |].
  assert (Member : forall m, In m (filter (legal n single st) moves) <-> legal n single st m = true).
  { intros m. rewrite filter_In. pose proof (in_moves m). tauto. }
  destruct (sum_is_attained (filter (legal n single st) moves) (reward n single f st)) as (m & ?%Member & E).
  - apply Member in Legal. intros Empty. now rewrite Empty in Legal.
  - exists m. apply chosen_iff. split; [easy |]. intros other ?%Member. rewrite <- E. now apply sum_bounds.
Qed.

Lemma all_arcs_are_built st t : sound n st -> front st > n -> reachable n single st t ->
  same_arcs (built st) (arcs t).
Proof.
  intros I ? [(L & Heads & _)%tree_is_span [Built Open]]%reachable_iff; auto. intros [h d].
  rewrite in_arcs. split.
  - intros A. pose proof (arc_ends _ _ I _ _ A). pose proof (front_range _ _ I). apply Built in A. lia.
  - intros [? <-]. destruct (has_head st d) eqn:Has.
    + apply has_head_iff in Has as [h A]. now rewrite (Built _ _ A).
    + specialize (Heads d). destruct (Open d) as [_ ?]; auto; lia.
Qed.

Theorem beta_zero_is_best ms st : run chosen initial ms st ->
  length ms <= 2 * n /\
  (front st <= n -> exists m, chosen st m = true) /\
  (front st > n -> exists t, same_arcs (built st) (arcs t) /\ best_among f (tree n single) t).
Proof.
  intros [Run (t & Reach & Best)]%on_course_run; auto using sound_initial, alive_initial, on_course_initial.
  apply legal_run in Run as (Length & I & Al); auto using sound_initial, alive_initial.
  split; [unfold moves_left in Length; simpl in Length; lia |].
  split; [now apply some_move_is_chosen |]. exists t. auto using all_arcs_are_built.
Qed.
End BetaZero.
