(* Each entry of Eisner's chart sums over its spans; so Algorithms 1 and 2 sum over their trees. *)
Require Export Sums.

Lemma penalised_iff RA FA h d :
  penalised RA FA h d = true <-> In (h, d) FA \/ exists g, In (g, d) RA /\ g <> h.
Proof.
  unfold penalised. rewrite orb_true_iff, mem_In, existsb_exists. apply or_iff_compat_l. split.
  - intros ([g e] & ? & E). simpl in E. exists g. replace d with e by lia. split; [easy | lia].
  - intros (g & ? & ?). exists (g, d). simpl. split; [easy | lia].
Qed.

Definition spared RA FA (m : list arc) := forallb (fun a => negb (penalised RA FA (fst a) (snd a))) m.

Lemma spared_iff n RA FA t : within_sentence n RA -> length t = n ->
  spared RA FA (arcs t) = true <-> satisfies RA FA t.
Proof.
  intros Words L. unfold spared. rewrite forallb_forall.
  setoid_rewrite negb_true_iff. setoid_rewrite <- not_true_iff_false. setoid_rewrite penalised_iff. split.
  - intros Sp. split; intros [h d] A; [| intros ?%Sp; auto].
    apply in_arcs. pose proof (Words h d A). split; [lia |].
    destruct (Nat.eq_dec (head_of t d) h); auto.
    destruct (Sp (head_of t d, d)); [apply in_arcs; lia | eauto].
  - intros [Req Forb] [h d] A [? | (g & ?%Req%in_arcs & ?)]; [now apply (Forb (h, d)) |].
    apply in_arcs in A. simpl in *. lia.
Qed.

Section Eisner.
Variable single : bool.
Context {K : semiring}.
Add Ring K : (laws K).
Notation span := (span single).

Lemma incomplete_expands (f C : nat -> nat -> K) h d : 0 < d -> h <> d ->
  (forall a b, a - b + (b - a) < h - d + (d - h) -> 0 < b \/ a = b ->
     expands f (fun x => beyond a b x) (fun T => span T a b) (C a b)) ->
  expands f (fun x => beyond h d x) (fun T => span T h d /\ T d = h) (incomplete single f C h d).
Proof.
  intros ? ? IH. unfold incomplete, splits. remember (min h d) as i eqn:Ei. remember (max h d) as j eqn:Ej.
  set (last := if _ : bool then 1 else j).
  assert (R : forall r, i <= r < last <-> i <= r < j /\ (single = true -> h = 0 -> r = 0))
    by (intro; subst last; destruct (_ && _) eqn:?; lia).
  eapply expands_ext; [eapply (@expands_times _ _ (fun x => i < x < j)); [| apply expands_arc | lia] | simpl;
    lia |].
  - apply (expands_exists f (fun r T => span T i r /\ span T j (r + 1))).
    + intros r [? _]%R. eapply expands_ext; [apply expands_times; [apply IH | apply IH |] | | easy]; simpl;
        lia.
    + intros T r r' ? ? [_ [B _]] [[B' N] _]. destruct (R r') as [[? _] _]; [lia |].
      apply (no_closed_interval _ _ _ (r + 1) r' N); [lia |]. intros x. specialize (B x). specialize (B' x).
      lia.
  - intros T. simpl. setoid_rewrite R. split.
    + intros [(r & [] & []) ?]. split; auto. now apply (arc_join _ T h d i j r).
    + intros []. destruct (arc_split single T h d i j) as (r & ? & ? & ?); eauto.
Qed.

Lemma complete_expands (f : nat -> nat -> K) depth h e : h - e + (e - h) <= depth -> 0 < e \/ h = e ->
  expands f (fun x => beyond h e x) (fun T => span T h e) (complete single f depth h e).
Proof.
  revert h e. induction depth as [| depth IH]; intros h e ? ?; simpl; destruct (Nat.eqb_spec h e) as [-> |];
    try lia.
  1, 2: apply expands_one; [lia | intro; apply span_empty].
  assert (exists i j, dependents h e = range i j /\
    forall r, i <= r < j <-> beyond h e r) as (i & j & -> & R)
    by (unfold dependents; destruct (h <? e) eqn:?; do 2 eexists; (split; [reflexivity | lia])).
  apply (expands_sum f (fun r T => (span T h r /\ T r = h) /\ span T r e)).
  - intros r ?%R. eapply expands_ext;
      [apply expands_times; [apply incomplete_expands; intros; try apply IH | apply IH |] | | easy]; simpl;
        lia.
  - intros T r r' ? ? [[_ ?] [B _]] [[_ ?] [B' _]]. specialize (B r'). specialize (B' r).
    pose proof (R r). specialize (R r'). lia.
  - intros T. setoid_rewrite R. split; [now apply span_split |].
    intros (r & ? & [] & ?). apply (span_join _ T h r e); auto. lia.
Qed.

Theorem eisner_sums n (f : nat -> nat -> K) : sums f (tree n single) (eisner n single f).
Proof.
  eapply sums_ext; [| intro; symmetry; apply tree_is_span]. apply (expands_sums f n (fun T => span T 0 n)).
  eapply expands_ext; [apply complete_expands | | easy]; simpl; lia.
Qed.

Lemma weight_constrained (f : nat -> nat -> K) RA FA m :
  weight (constrained f RA FA) m = if spared RA FA m then weight f m else zero.
Proof.
  induction m as [| a m IH]; simpl; auto. rewrite IH. unfold constrained.
  destruct (penalised _ _ _ _), (spared RA FA m); simpl; ring.
Qed.

Theorem algorithm2_sums n (f : nat -> nat -> K) RA FA : within_sentence n RA ->
  sums f (fun t => tree n single t /\ satisfies RA FA t) (algorithm2 n single f RA FA).
Proof.
  intros Words. unfold algorithm2. destruct (eisner_sums n (constrained f RA FA)) as (ts & ? & I & ->).
  exists (filter (fun t => spared RA FA (arcs t)) ts). repeat apply conj; [now apply NoDup_filter | |].
  - intros t. rewrite filter_In, I. pose proof (spared_iff n RA FA t Words). unfold tree. tauto.
  - clear. induction ts as [| t ts IH]; simpl; auto.
    rewrite IH, weight_constrained. destruct (spared _ _ _); simpl; ring.
Qed.
End Eisner.
