(* The proved functions as rows of integers, which verify/claims/proofs.py compares with the Python.
   No theorem depends on this file. *)
From Coq Require Export ZArith.
Require Export Statements.

(** Examples of what the statements ask for. *)

Definition integers : semiring.
Proof. refine {| zero := 0%Z; one := 1%Z; plus := Z.add; times := Z.mul |}. split; intros; ring. Defined.

Definition whole_scores : scores.
Proof.
  refine {|
    numbers := max_plus;
    at_most a b := match a, b with Some x, Some y => x <=? y | Some _, None => false | None, _ => true end |}.
  all: repeat intros [? |]; simpl; rewrite ?Nat.leb_le; auto; try easy; try (intros; try f_equal; lia).
  all: try match goal with |- context [?x <=? ?y] => destruct (Nat.leb_spec x y); f_equal; lia end.
Defined.

(* Python's max, which keeps the first of equals. *)
Fixpoint first_best {K : scores} (l : list nat) (g : nat -> K) :=
  match l with
  | [] => 0
  | [x] => x
  | x :: later => let y := first_best later g in if at_most K (g y) (g x) then x else y
  end.

Lemma first_best_is_argmax (K : scores) : @is_argmax K first_best.
Proof.
  assert (Same : forall a : K, a ≤ a) by (intros a; now destruct (total K a a)).
  intros l g. induction l as [| x [| next l] IH]; [easy | simpl; intuition (subst; auto) |]. intros _.
  destruct IH as [Member Largest]; [easy |]. set (y := first_best (next :: l) g) in *.
  change (first_best (x :: next :: l) g) with (if at_most K (g y) (g x) then x else y).
  destruct (at_most K (g y) (g x)) eqn:Order.
  - split; [now left |]. intros z [<- | Later]; [easy |]. now apply (transitive K _ _ _ (Largest z Later)).
  - split; [now right |]. intros z [<- | Later]; [| auto]. destruct (total K (g x) (g y)); congruence.
Qed.

(** The rows. A state is given as the moves that lead to it, and a set is written as the bits of a number. *)

Definition state_after (ms : list move) := fold_left after ms initial.
Definition bits (l : list nat) := fold_right (fun i x => Z.setbit x (Z.of_nat i)) 0%Z l.
Definition arc_bits n (l : list arc) := bits (map (fun '(h, d) => h * (n + 1) + d) l).
Definition passing {A} (p : A -> bool) (l : list A) := fold_right (fun a x => 2 * x + Z.b2z (p a))%Z 0%Z l.
Definition matrix (rows : list (list (option nat))) h d : whole_scores := nth d (nth h rows []) None.

Definition state_row n ms :=
  let st := state_after ms in
  [ bits (stack st);
    Z.of_nat (front st);
    arc_bits n (built st);
    passing (permitted n st) moves;
    passing (legal n true st) moves;
    passing (legal n false st) moves;
    arc_bits n (printed_forbidden n st);
    arc_bits n (forbidden n st) ].

(* With these weights, a tree weighs 2 to the power of its heads, read as the digits of a number in
   base n + 1. So each tree is one bit of a sum, and the bits say which trees it is over. *)
Definition tree_weights n h d : integers :=
  Z.shiftl 1 (Z.of_nat h * Z.of_nat (n + 1) ^ Z.of_nat (d - 1)).
Fixpoint places_of_ones (x : positive) (place : Z) :=
  match x with
  | xH => [place]
  | xI higher => place :: places_of_ones higher (place + 1)
  | xO higher => places_of_ones higher (place + 1)
  end.
Definition trees_in (x : Z) := match x with Zpos x => places_of_ones x 0 | _ => [] end.

(* A row for each sum: Algorithm 1, Algorithm 2 under the printed sets, and both forms of each reward. *)
Definition sums_rows n '(single, ms) :=
  let st := state_after ms in
  let f := tree_weights n in
  let of_each (R : move -> Z) := map (fun m => if permitted n st m then R m else 0%Z) moves in
  map trees_in (
    eisner n single f ::
    algorithm2 n single f (built st) (printed_forbidden n st) ::
    of_each (reward n single f st) ++
    of_each (cubic_reward n single f st)).

Definition back_trace_row n '(single, rows, RA, FA) :=
  [arc_bits n (back_trace n single (constrained (matrix rows) RA FA) first_best)].

Definition beta_zero_row n '(single, rows, runs) :=
  map (fun ms => passing (chosen_at_beta_zero n single (matrix rows) (state_after ms)) moves) runs.

(* The four moves' costs for each gold in turn, with -1 for an infinite cost. *)
Definition oracle_row n golds '(single, ms) :=
  let shown cost := match cost with Some k => Z.of_nat k | None => (-1)%Z end in
  flat_map (fun gold => map (fun m => shown (oracle_cost n single gold (state_after ms) m)) moves) golds.

Section YamadaRows.
Import Yamada.
Variable tags : list nat.
Variable hard_kinds : list (nat * nat).
Let last_phase := length hard_kinds.
Let is_put_off now x y := mem (nth (x - 1) tags 0, nth (y - 1) tags 0) (skipn now hard_kinds).
Let is_legal := legal last_phase is_put_off.

(* Where the actions lead, if each is legal. *)
Fixpoint follow st actions :=
  match actions with
  | [] => Some st
  | a :: later => if is_legal st a then follow (after last_phase st a) later else None
  end.

Definition yamada_row actions :=
  let n := length tags in
  match follow (initial n) actions with
  | None => []
  | Some st =>
    [ arc_bits n (built st);
      Z.of_nat (phase st);
      Z.of_nat (focus st);
      match this_pass st with
      | NothingAttached => 0 | HasAttached => 1 | MustAttach => 2 | MustReturn => 3
      end%Z;
      passing (is_legal st) [Shift; Left; Right] ]
    ++ map Z.of_nat (nodes st)
  end.
End YamadaRows.
