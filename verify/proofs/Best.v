(* Where ⊕ is the maximum of a total order, a sum over trees is the score of a best one. *)
Require Export Sums.

Section Best.
Context {K : scores}.
Add Ring K : (laws K).
Implicit Types a b : K.

Lemma at_most_refl a : a ≤ a.
Proof. now destruct (total K a a). Qed.

Lemma at_most_plus a b : a ≤ a ⊕ b /\ b ≤ a ⊕ b.
Proof.
  rewrite plus_is_max. destruct (at_most K a b) eqn:E; split; auto using at_most_refl.
  destruct (total K a b); congruence.
Qed.

Lemma at_most_zero a : a ≤ zero -> a = zero.
Proof. intros E. replace a with (a ⊕ zero) by ring. now rewrite plus_is_max, E. Qed.

Lemma sum_bounds {A} l (g : A -> K) x : In x l -> g x ≤ sum l g.
Proof.
  induction l as [| y l IH]; [easy |]. intros [-> | Later]; simpl; [apply at_most_plus |].
  apply (transitive K _ _ _ (IH Later)), at_most_plus.
Qed.

Lemma sum_is_attained {A} l (g : A -> K) : l <> [] -> exists x, In x l /\ sum l g = g x.
Proof.
  induction l as [| x l IH]; [easy |]. intros _. destruct l as [| y l].
  - exists x. simpl. split; [auto | ring].
  - destruct IH as (z & ? & E); [easy |].
    change (sum (x :: y :: l) g) with (g x ⊕ sum (y :: l) g). rewrite plus_is_max.
    destruct (at_most K _ _); [exists z; split; [now right | easy] | exists x; split; [now left | easy]].
Qed.

Lemma sum_at_argmax argmax l (g : nat -> K) : is_argmax argmax -> l <> [] -> sum l g = g (argmax l g).
Proof.
  intros Argmax Nonempty. destruct (Argmax l g Nonempty) as [Member Largest].
  apply antisymmetric; [| now apply sum_bounds].
  destruct (sum_is_attained l g Nonempty) as (x & ? & ->). auto.
Qed.

Variable f : nat -> nat -> K.

Lemma sums_bound P x t : sums f P x -> P t -> score f t ≤ x.
Proof. intros (ts & _ & I & ->) ?%I. now apply (sum_bounds ts (score f)). Qed.

Lemma sums_attained P x : sums f P x -> (exists t, P t) -> exists t, P t /\ score f t = x.
Proof.
  intros (ts & _ & I & ->) [t Member%I].
  destruct (sum_is_attained ts (score f)) as (best & ?%I & ?); [now intros -> | eauto].
Qed.
End Best.
