(* Under the gold scores, a tree scores the gold arcs that it keeps. So a best tree is one of least loss. *)
Require Export Rewards Steps.

Lemma filter_splits {A} (p : A -> bool) l :
  length (filter p l) + length (filter (fun a => negb (p a)) l) = length l.
Proof. induction l as [| a l IH]; simpl; [| destruct (p a); simpl]; lia. Qed.

Lemma arcs_differ t : NoDup (arcs t).
Proof. apply (NoDup_map_inv snd). unfold arcs. rewrite map_map, map_id. apply seq_NoDup. Qed.

Section Oracle.
Variables (n : nat) (single : bool) (gold : list arc).
Hypothesis Gold : NoDup gold.

Definition kept (m : list arc) := length (filter (fun a => mem a gold) m).

Lemma weight_is_kept m : weight (gold_scores gold) m = Some (kept m).
Proof.
  induction m as [| [h d] m IH]; [easy |].
  change (gold_scores gold h d ⊗ weight (gold_scores gold) m = Some (kept ((h, d) :: m))).
  rewrite IH. unfold gold_scores, kept. cbn [filter]. now destruct (mem (h, d) gold).
Qed.

Lemma kept_or_lost t : kept (arcs t) + loss gold t = length gold.
Proof.
  rewrite <- (filter_splits (fun a => mem a (arcs t)) gold). f_equal.
  apply Permutation_length, NoDup_Permutation; auto using NoDup_filter, arcs_differ.
  intros a. rewrite !filter_In, !mem_In. tauto.
Qed.

(* x is the most gold arcs that a tree with the property P keeps, or None if there is no such tree. *)
Definition most_kept (P : list nat -> Prop) (x : max_plus) :=
  match x with
  | Some k => (exists t, P t /\ kept (arcs t) = k) /\ forall t, P t -> kept (arcs t) <= k
  | None => forall t, ~ P t
  end.

Lemma most_kept_ext (P Q : list nat -> Prop) x : most_kept P x -> (forall t, P t <-> Q t) -> most_kept Q x.
Proof. intros M E. destruct x; simpl in *; now setoid_rewrite <- E. Qed.

Lemma most_kept_plus P Q x y : most_kept P x -> most_kept Q y -> most_kept (fun t => P t \/ Q t) (x ⊕ y).
Proof.
  intros MP MQ. destruct x as [x |], y as [y |].
  - destruct MP as [(t & ? & ?) BoundP], MQ as [(u & ? & ?) BoundQ]. split.
    + destruct (le_lt_dec x y); [exists u | exists t]; split; auto; lia.
    + intros ? [?%BoundP | ?%BoundQ]; lia.
  - apply (most_kept_ext _ _ _ MP). intros t. specialize (MQ t). tauto.
  - apply (most_kept_ext _ _ _ MQ). intros t. specialize (MP t). tauto.
  - intros t [?%MP | ?%MQ]; easy.
Qed.

Lemma most_kept_sum {A} (Q : A -> list nat -> Prop) l g : (forall a, most_kept (Q a) (g a)) ->
  most_kept (fun t => exists a, In a l /\ Q a t) (sum l g).
Proof.
  intros Each. induction l as [| a l IH]; [now intros t (? & [] & _) |].
  apply (most_kept_ext _ _ _ (most_kept_plus _ _ _ _ (Each a) IH)). intros t. simpl.
  split; [intros [| (? & ? & ?)] | intros (? & [<- |] & ?)]; eauto.
Qed.

Lemma sums_most_kept P x : sums (gold_scores gold) P x -> most_kept P x.
Proof.
  intros (ts & _ & I & ->). eapply most_kept_ext; [apply (most_kept_sum eq) |].
  - intros t. rewrite weight_is_kept. split; [eauto | now intros ? <-].
  - intros t. rewrite <- I. split; [now intros (? & ? & <-) | eauto].
Qed.

Lemma most_kept_is_least_loss st k : most_kept (reachable n single st) (Some k) ->
  k <= length gold /\ least_loss n single gold st (length gold - k).
Proof.
  intros [(t & ? & ?) Bound]. pose proof (kept_or_lost t). split; [lia | split].
  - exists t. split; [easy | lia].
  - intros other ?%Bound. pose proof (kept_or_lost other). lia.
Qed.

Theorem oracle_is_exact st m : sound n st -> alive n single st ->
  if legal n single st m
  then exists lost cost,
    oracle_cost n single gold st m = Some cost /\
    least_loss n single gold st lost /\
    least_loss n single gold (after st m) (lost + cost)
  else oracle_cost n single gold st m = None.
Proof.
  intros I Al. pose proof (legal_iff_tree n single st m I Al) as Legal.
  cbv beta delta [oracle_cost]. set (R := fun m : move => _). cbv zeta.
  assert (Each : forall m,
    most_kept (fun t => permitted n st m = true /\ reachable n single (after st m) t) (R m)).
  { intros any. unfold R. destruct (permitted n st any) eqn:P; [| now intros t []].
    eapply most_kept_ext; [apply sums_most_kept, cubic_sums; eauto | tauto]. }
  pose proof (most_kept_sum _ moves R Each) as All. specialize (Each m). clearbody R.
  destruct (legal n single st m).
  - destruct (proj1 Legal eq_refl) as [P [some Reach]].
    apply (most_kept_ext _ (reachable n single (after st m))) in Each; [| tauto].
    apply (most_kept_ext _ (reachable n single st)) in All; cycle 1.
    { intros t. split; [intros (? & _ & ? & ?); eauto using reachable_before |].
      intros (next & ?)%(reachable_after n single st m t I P). eauto using in_moves. }
    destruct (sum moves R) as [best |]; [| destruct (All some); eauto using reachable_before].
    destruct (R m) as [this |]; [| now destruct (Each some)].
    assert (this <= best) by (destruct Each as [(t & ? & <-) _]; apply All; eauto using reachable_before).
    apply most_kept_is_least_loss in All as [? ?], Each as [? ?].
    exists (length gold - best), (best - this).
    now replace (length gold - best + (best - this)) with (length gold - this) by lia.
  - destruct (R m); [| now destruct (sum moves R)]. destruct Each as [(t & [] & _) _].
    enough (false = true) by easy. apply Legal. unfold has_tree. eauto.
Qed.
End Oracle.
