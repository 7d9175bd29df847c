(* The trees of a state are those of the states one move on, and a move's reward sums over its share. *)
Require Export Eisner Legal.

Section Steps.
Variables (n : nat) (single : bool).

Lemma in_moves m : In m moves.
Proof. destruct m; simpl; auto. Qed.

Lemma reachable_before st m t : permitted n st m = true -> reachable n single (after st m) t ->
  reachable n single st t.
Proof.
  intros P (? & ms & last & ? & ?). split; [easy |]. exists (m :: ms), last. split; [now constructor | easy].
Qed.

(* The move m only shows that st is not final. *)
Lemma reachable_after st m t : sound n st -> permitted n st m = true -> reachable n single st t ->
  exists next, permitted n st next = true /\ reachable n single (after st next) t.
Proof.
  intros I P (Tree & ms & last & Run & Ending). destruct Run as [st | st next ms last].
  - destruct Ending as [[Stack Front] _]. apply (moves_left_after n st m I) in P.
    unfold moves_left at 1 in P. rewrite Stack in P. simpl in P. lia.
  - exists next. split; [easy |]. split; eauto.
Qed.

Lemma legal_iff_tree st m : sound n st -> alive n single st ->
  legal n single st m = true <-> permitted n st m = true /\ has_tree n single (after st m).
Proof.
  intros I Al. rewrite legal_iff by easy.
  split; intros [P ?]; (split; [easy |]); now apply (has_tree_iff n single _ (sound_after _ _ _ I P)).
Qed.

Lemma reward_sums (K : semiring) (f : nat -> nat -> K) st m : sound n st -> permitted n st m = true ->
  sums f (reachable n single (after st m)) (reward n single f st m).
Proof.
  intros I P. apply (sound_after _ _ _ I) in P.
  eapply sums_ext; [apply algorithm2_sums | intro; symmetry; now apply reachable_satisfies].
  intros h d ?%(arc_ends _ _ P). pose proof (front_range _ _ P). lia.
Qed.
End Steps.
