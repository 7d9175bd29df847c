(* Each statement of Statements.v, proved under its own name. *)
Require Import Rewards BackTrace BetaZero Oracle Passes.

Theorem printed_theorem_is_false : printed_theorem_is_false.
Proof.
  (* After Right-Arc and Reduce, word 1 is popped. Yet the sets admit 0 → 1 → 2. *)
  intros single. pose (st := after (after initial RightArc) Reduce). exists st, [0; 1].
  assert (A : arises 2 st) by (exists [RightArc; Reduce]; repeat constructor).
  split; [easy | split; [| split]].
  - apply tree_is_span. split; [easy |]. assert (T : forall d, beyond 0 2 d -> head_of [0; 1] d = d - 1).
    { intros [| [| [|]]] ?; easy || lia. }
    split; [intros d | intros d e ?]; intros; unfold respects; rewrite ?T; lia.
  - split; intros a; compute; intuition congruence.
  - intros [_ [_ Forb]]%reachable_satisfies; [| now apply arises_sound].
    apply (Forb (1, 2)); now apply mem_In.
Qed.

Theorem printed_theorem_fails_in_a_live_state : printed_theorem_fails_in_a_live_state.
Proof.
  (* Word 2 is popped, and 1 → 3 would end in a tree. Yet the sets admit 2 → 3. *)
  intros single. pose (st := after (after (after initial RightArc) RightArc) Reduce). exists st, [0; 1; 2].
  assert (A : arises 3 st) by (exists [RightArc; RightArc; Reduce]; repeat constructor).
  assert (T : forall h, h = 1 \/ h = 2 -> tree 3 single [0; 1; h]).
  { intros h H. assert (U : under_root [0; 1; h] 1) by (apply (child _ 0); [constructor | now left]).
    assert (V : under_root [0; 1; h] 2) by (apply (child _ 1); [easy | cbn; auto]).
    repeat split.
    - intros [| [| [| [|]]]] ?; try easy; [| lia].
      apply (child _ h); [now destruct H as [-> | ->] | cbn; auto].
    - intros a b [<- | [<- | [<- | []]]] [<- | [<- | [<- | []]]]; destruct H as [-> | ->]; cbn; lia.
    - intros _ d e [D | [D | [D | []]]] [E | [E | [E | []]]]; cbn in D, E; destruct H; congruence. }
  split; [easy | split; [| split; [auto | split]]].
  - exists [0; 1; 1]. split; [auto |]. exists [RightArc; Reduce; Reduce]. eexists.
    split; [repeat constructor | split; [easy | intro; cbn; tauto]].
  - split; intros a; compute; intuition congruence.
  - intros [_ [_ Forb]]%reachable_satisfies; [| now apply arises_sound].
    apply (Forb (2, 3)); now apply mem_In.
Qed.

Theorem printed_sets_exclude_no_tree : printed_sets_exclude_no_tree.
Proof.
  intros n single st t I%arises_sound [(<- & _ & N)%tree_is_span [Req Forb]]%reachable_satisfies; auto.
  split; auto. intros [h d] (? & ? & [? | A%mem_In%Req%in_arcs]%orb_true_iff & ? & ?)%in_outside_built.
  - apply Forb, in_outside_built. repeat split; auto. lia.
  - intros ?%in_arcs. destruct (N d h) as (_ & _ & ? & _); lia.
Qed.

Theorem corrected_theorem : corrected_theorem.
Proof. intros n single st t I%arises_sound ?. rewrite reachable_satisfies; tauto. Qed.

Theorem legal_keeps_a_tree : legal_keeps_a_tree.
Proof. intros n single st m I%arises_sound Al%has_tree_iff; auto. now apply legal_iff_tree. Qed.

Theorem every_run_ends_in_a_tree : every_run_ends_in_a_tree.
Proof.
  intros n single ms st (Length & I & Al)%legal_run; auto using sound_initial, alive_initial.
  split; [unfold moves_left in Length; simpl in Length; lia |]. intros Stuck.
  destruct (alive_moves n single st I Al) as [| [m ?]]; [apply final_is_tree; auto; apply Al | congruence].
Qed.

Theorem eisner_sums_all_trees : eisner_sums_all_trees.
Proof. intros n single K f. apply eisner_sums. Qed.

Theorem algorithm2_sums_satisfying_trees : algorithm2_sums_satisfying_trees.
Proof. intros n single K f. apply algorithm2_sums. Qed.

Theorem reward_sums_reachable_trees : reward_sums_reachable_trees.
Proof. intros n single K f st m I%arises_sound. now apply reward_sums. Qed.

Theorem cubic_reward_is_the_reward : cubic_reward_is_the_reward.
Proof.
  intros n single K f st m A Al P. pose proof (arises_sound _ _ A) as I. apply has_tree_iff in Al; auto.
  eapply sums_unique; [now apply cubic_sums | now apply reward_sums_reachable_trees].
Qed.

Theorem back_trace_finds_a_best_tree : back_trace_finds_a_best_tree.
Proof. intros n single K f argmax RA FA. apply back_trace_is_best. Qed.

Theorem beta_zero_finds_a_best_tree : beta_zero_finds_a_best_tree.
Proof. intros n single K f. apply beta_zero_is_best. Qed.

Theorem oracle_cost_is_exact : oracle_cost_is_exact.
Proof.
  intros n single gold st m Gold I%arises_sound Al%has_tree_iff; auto. now apply oracle_is_exact.
Qed.

Theorem yamada_builds_the_projective_trees : yamada_builds_the_projective_trees.
Proof.
  intros n last_phase is_put_off Words. split; [now apply runs_end_in_trees | now apply every_tree_has_a_run].
Qed.
