(* What is proved about the decoders of Zhou, Wu, Zhang and Dong, and about Yamada's system.

   This is the only Coq that you need to read. Each part defines some terms, and then makes statements, which
   have the form "Definition NAME : Prop". Coq checks that Theorems.v proves every one.

   Coq's notation:
     f x y              f(x, y)                      fun x => e         the function from x to e
     P -> Q             P implies Q                  /\   \/   ~   <>   and, or, not, is not equal to
     &&   ||   negb     and, or, not, on Booleans    =?   <?   <=?      comparisons that give a Boolean
     x :: l             the list l, after an x       hd 0 l,  tl l      the first item of l, and the rest
     l ++ m             one list after another       nth k l 0          item k of l, counted from 0
     In x l             x is in the list l           NoDup l            no item is in l twice
     existsb p l        some item of l passes p      forallb p l        every item of l passes p
     Some x,  None      a value, and no value        fst a,  snd a      the two halves of a pair
     P <-> Q            P if and only if Q           S k                k + 1
     incl l m           every item of l is in m      filter p l         the items of l that pass p
     firstn k l         the first k items of l       skipn k l          the others
     fold_right f z l   f(l₀, f(l₁, ... z))          list_prod l m      every pair of an item of l and one of m
     Fixpoint           a recursive function         match x with       a choice by the form of x
     Inductive          the least set or relation that the rules after each "|" give
     x :> T             a field of a Record that may stand for the whole record

   A Variable of a Section becomes an argument outside it: "tree t" inside is "tree n single t" outside. *)
From Coq Require Export Arith Bool Lia List Ring.
Export ListNotations.


(** * Part 1. Trees *)

Definition range (i j : nat) := seq i (j - i).  (* i, ..., j - 1; [seq i k] is the k numbers from i *)

Definition arc : Type := nat * nat.  (* (h, d) is h → d *)
Definition mem (a : arc) (l : list arc) :=  (* whether a is in l *)
  existsb (fun b => (fst a =? fst b) && (snd a =? snd b)) l.
Definition same_arcs (l m : list arc) := forall a, In a l <-> In a m.

(* The words are 1..n, and ROOT is 0. A list t holds the heads of the words, so each word has one head. *)
Definition head_of t d := nth (d - 1) t 0.
Definition arcs t : list arc := map (fun d => (head_of t d, d)) (seq 1 (length t)).

(* The nodes that the arcs lead to from ROOT. *)
Inductive under_root (t : list nat) : nat -> Prop :=
| root : under_root t 0
| child h d : under_root t h -> In (h, d) (arcs t) -> under_root t d.

Definition cross '((h, d) : arc) '((g, e) : arc) :=
  min h d < min g e < max h d /\ max h d < max g e.

(* "Tree" always means a projective tree. [single] says whether ROOT may have only one child. *)
Definition tree (n : nat) (single : bool) t :=
  length t = n /\
  (forall d, 1 <= d <= n -> under_root t d) /\  (* so there is no cycle *)
  (forall a b, In a (arcs t) -> In b (arcs t) -> ~ cross a b) /\  (* ROOT's arcs included *)
  (single = true -> forall d e, In (0, d) (arcs t) -> In (0, e) (arcs t) -> d = e).

(* t has every required arc, and no forbidden one. *)
Definition satisfies (RA FA : list arc) t :=
  incl RA (arcs t) /\ forall a, In a FA -> ~ In a (arcs t).
Definition within_sentence n (RA : list arc) := forall h d, In (h, d) RA -> 1 <= d <= n.


(** * Part 2. The arc-eager system, and Theorem 1 *)

(* The stack is listed from its top, the buffer is front..n, and [built] is the paper's Σ. *)
Record state := State { stack : list nat; front : nat; built : list arc }.
Inductive move := Shift | Reduce | LeftArc | RightArc.
Definition moves := [Shift; Reduce; LeftArc; RightArc].

Definition top st := hd 0 (stack st).
Definition on_stack st x := existsb (Nat.eqb x) (stack st).
Definition popped st x := (x <? front st) && negb (on_stack st x).
Definition has_head st d := existsb (fun a => snd a =? d) (built st).
Definition has_child st h := existsb (fun a => fst a =? h) (built st).

(* Eq. 1, with ROOT already on the stack. *)
Definition initial := State [0] 1 [].

(* Eq. 2: what each move does. *)
Definition after st m :=
  let s := top st in
  let b := front st in
  match m with
  | Shift => State (b :: stack st) (b + 1) (built st)
  | Reduce => State (tl (stack st)) b (built st)
  | LeftArc => State (tl (stack st)) b ((b, s) :: built st)
  | RightArc => State (b :: stack st) (b + 1) ((s, b) :: built st)
  end.

(* [run allowed st ms last]: the moves ms lead from st to last, and each is allowed when it is taken. *)
Inductive run (allowed : state -> move -> bool) : state -> list move -> state -> Prop :=
| stop st : run allowed st [] st
| step st m ms last :
    allowed st m = true -> run allowed (after st m) ms last -> run allowed st (m :: ms) last.

Section ArcEager.
Variable n : nat.
Variable single : bool.

(* Eq. 2: when each move may be taken. Reduce needs a top that has a head: the paper misprints ∉ for ∈. *)
Definition permitted st m :=
  match m with
  | Shift | RightArc => front st <=? n
  | Reduce => has_head st (top st)
  | LeftArc => (front st <=? n) && negb (top st =? 0) && negb (has_head st (top st))
  end.

(* The states that a parser can get into. The statements are about these. *)
Definition arises st := exists ms, run permitted initial ms st.

Definition final st := stack st = [0] /\ front st = n + 1.
Definition ends_in st t := final st /\ same_arcs (built st) (arcs t).

(* The paper's "feasible": t is a tree, and some run from st builds it. *)
Definition reachable st t :=
  tree n single t /\ exists ms last, run permitted st ms last /\ ends_in last t.
Definition has_tree st := exists t, reachable st t.

(* The moves that refparse allows itself. The paper does not have these conditions. *)
Definition legal st m :=
  permitted st m &&
  match m with
  | Shift => front st <? n
  | Reduce => negb (single && (front st <=? n) && mem (0, top st) (built st))
  | LeftArc => true
  | RightArc => (front st <? n) || forallb (fun d => (d =? 0) || has_head st d) (stack st)
  end.

(* Every arc h → d that passes the test p, and is not in Σ. *)
Definition outside_built st (p : nat -> nat -> bool) : list arc :=
  let nodes := range 0 (n + 1) in
  filter (fun '(h, d) => p h d && negb (h =? d) && negb (mem (h, d) (built st))) (list_prod nodes nodes).

(* A state requires RA = Σ. As printed, Eq. 9, it forbids the arcs between stack items, and Σ reversed. *)
Definition printed_forbidden st :=
  outside_built st (fun h d => on_stack st h && on_stack st d || mem (d, h) (built st)).

(* Corrected, it forbids the arcs between stack items, and the arcs at a popped word.
   Σ reversed is among those, since a built arc has both its ends on the stack, or else a popped one. *)
Definition forbidden st :=
  outside_built st (fun h d => on_stack st h && on_stack st d || popped st h || popped st d).
End ArcEager.

(* Theorem 1 is false as printed. On two words, its sets admit a tree that cannot be reached. *)
Definition printed_theorem_is_false : Prop :=
  forall single, exists st t,
  arises 2 st /\ tree 2 single t /\
  satisfies (built st) (printed_forbidden 2 st) t /\ ~ reachable 2 single st t.

(* On three words, they do so in a state from which some other tree can be reached. *)
Definition printed_theorem_fails_in_a_live_state : Prop :=
  forall single, exists st t,
  arises 3 st /\ has_tree 3 single st /\ tree 3 single t /\
  satisfies (built st) (printed_forbidden 3 st) t /\ ~ reachable 3 single st t.

(* Half of it holds: its sets admit every tree that can be reached. *)
Definition printed_sets_exclude_no_tree : Prop :=
  forall n single st t, arises n st ->
  reachable n single st t -> satisfies (built st) (printed_forbidden n st) t.

(* A tree can be reached exactly when it satisfies the corrected sets. *)
Definition corrected_theorem : Prop :=
  forall n single st t, arises n st -> tree n single t ->
  (reachable n single st t <-> satisfies (built st) (forbidden n st) t).

(* From a state that has a tree, a permitted move is legal exactly when a tree stays reachable. *)
Definition legal_keeps_a_tree : Prop :=
  forall n single st m, arises n st -> has_tree n single st ->
  (legal n single st m = true <-> permitted n st m = true /\ has_tree n single (after st m)).

(* Legal moves stop within 2n steps, and only at a tree. *)
Definition every_run_ends_in_a_tree : Prop :=
  forall n single ms st, run (legal n single) initial ms st ->
  length ms <= 2 * n /\
  ((forall m, legal n single st m = false) -> exists t, tree n single t /\ ends_in n st t).


(** * Part 3. The values in the charts *)

(* Any commutative semiring. For the paper's best score, ⊕ is max, ⊗ is +, zero is -∞, and one is 0.
   For a CRF's mass, they are the ordinary +, ×, 0 and 1. *)
Record semiring := {
  value :> Type;
  zero : value;
  one : value;
  plus : value -> value -> value;
  times : value -> value -> value;
  laws : semi_ring_theory zero one plus times eq }.
Arguments zero {_}.
Arguments one {_}.
Infix "⊕" := (plus _) (at level 50, left associativity).
Infix "⊗" := (times _) (at level 40, left associativity).

Section Charts.
Variable n : nat.
Variable single : bool.
Context {K : semiring}.
Implicit Types f C : nat -> nat -> K.  (* f h d is the weight of the arc h → d *)

(* The ⊕ of g a, over each a in l. *)
Definition sum {A} (l : list A) (g : A -> K) := fold_right (fun a x => g a ⊕ x) zero l.

(* The ⊗ of the weights of some arcs. *)
Definition weight f (l : list arc) := fold_right (fun a x => f (fst a) (snd a) ⊗ x) one l.

(* [sums f P x]: x is the sum of the weights of the trees with the property P, each taken once. *)
Definition sums f (P : list nat -> Prop) (x : K) :=
  exists ts, NoDup ts /\ (forall t, In t ts <-> P t) /\ x = sum ts (fun t => weight f (arcs t)).

(* Algorithm 1. C h e is the complete span from its head h to e, and an incomplete span holds the arc h → d.
   Coq demands a bound on each recursion. That is all that [depth] is, and n is always enough. *)

(* Where the incomplete span h → d can split. A single ROOT has no child before d.
   zhou.py gets the same trees by setting C[0, j] to -∞ for j < n. *)
Definition splits (h d : nat) :=
  range (min h d) (if single && (h =? 0) then 1 else max h d).
Definition incomplete f C (h d : nat) :=
  sum (splits h d) (fun r => C (min h d) r ⊗ C (max h d) (r + 1)) ⊗ f h d.

(* The words of the complete span from h to e, other than h. *)
Definition dependents (h e : nat) := if h <? e then range (h + 1) (e + 1) else range e h.
Fixpoint complete f (depth h e : nat) : K :=
  if h =? e then one else
  match depth with
  | 0 => zero
  | S depth =>
    let C := complete f depth in
    sum (dependents h e) (fun d => incomplete f C h d ⊗ C d e)
  end.
Definition eisner f := complete f n 0 n.

(* Eq. 11 and Algorithm 2. An arc is penalised if it is forbidden, or its dependent must have another head. *)
Definition penalised (RA FA : list arc) (h d : nat) :=
  mem (h, d) FA || existsb (fun a => (snd a =? d) && negb (fst a =? h)) RA.
Definition constrained f (RA FA : list arc) :=
  fun h d => if penalised RA FA h d then zero else f h d.
Definition algorithm2 f (RA FA : list arc) := eisner (constrained f RA FA).

(* The future reward of a move: lines 4 to 7 of Algorithm 3, with the corrected sets in place of Eq. 8. *)
Definition reward f st m := algorithm2 f (built (after st m)) (forbidden n (after st m)).

(* The same reward from one unconstrained chart, as docs/theorem.md derives it. V j sums over the ways to
   finish when s is on top and the buffer starts at j. W d sums over those when s has just taken the child d.
   V' is the V of the stack below s.
   With C, V and W kept in tables this takes O(n³) time. The values are proved, and the time is not. *)
Variable f : nat -> nat -> K.
Variable st : state.
Let C := complete f n.

Definition W (s : nat) (V : nat -> K) d :=
  if single && (s =? 0) then (if has_child st 0 then zero else C d n)
  else sum (range d (n + 1)) (fun e => C d e ⊗ V (e + 1)).
Definition leave (s : nat) (V' : nat -> K) (j : nat) :=
  if (s =? 0) || has_head st s then V' j
  else sum (range j (n + 1)) (fun h => C h j ⊗ f h s ⊗ V' h).
Fixpoint vector (s : nat) (V' : nat -> K) (depth j : nat) : K :=
  match depth with
  | 0 => zero
  | S depth => leave s V' j ⊕ sum (range j (n + 1)) (fun d => C d j ⊗ f s d ⊗ W s (vector s V' depth) d)
  end.
Fixpoint V (words : list nat) : nat -> K :=
  match words with
  | [] => fun j => if j =? n + 1 then one else zero  (* ROOT leaves only when the buffer is empty *)
  | s :: below => vector s (V below) (n + 1)
  end.
Definition cubic_reward m :=
  let s := top st in
  let b := front st in
  weight f (built st) ⊗
  match m with
  | Shift => sum (range (b + 1) (n + 1)) (fun h => incomplete f C h b ⊗ V (stack st) h)
  | Reduce => V (tl (stack st)) b
  | LeftArc => f b s ⊗ V (tl (stack st)) b
  | RightArc => f s b ⊗ W s (V (stack st)) b
  end.
End Charts.

(* Algorithm 1 sums over all trees. *)
Definition eisner_sums_all_trees : Prop :=
  forall n single (K : semiring) (f : nat -> nat -> K),
  sums f (tree n single) (eisner n single f).

(* Algorithm 2 sums over the trees that satisfy its constraints. *)
Definition algorithm2_sums_satisfying_trees : Prop :=
  forall n single (K : semiring) (f : nat -> nat -> K) RA FA, within_sentence n RA ->
  sums f (fun t => tree n single t /\ satisfies RA FA t) (algorithm2 n single f RA FA).

(* A move's reward sums over the trees that can be reached after it. *)
Definition reward_sums_reachable_trees : Prop :=
  forall n single (K : semiring) (f : nat -> nat -> K) st m, arises n st -> permitted n st m = true ->
  sums f (reachable n single (after st m)) (reward n single f st m).

(* The O(n³) recurrence gives the same reward, in every state that has a tree. *)
Definition cubic_reward_is_the_reward : Prop :=
  forall n single (K : semiring) (f : nat -> nat -> K) st m,
  arises n st -> has_tree n single st -> permitted n st m = true ->
  cubic_reward n single f st m = reward n single f st m.


(** * Part 4. The tree that comes out *)

(* Scores are a semiring with a total order, whose ⊕ is the larger of two. The real numbers with -∞ are an
   example: read ⊗ as +, and zero as -∞. Different trees may have the same score. *)
Record scores := {
  numbers :> semiring;
  at_most : numbers -> numbers -> bool;
  total : forall a b, at_most a b = true \/ at_most b a = true;
  transitive : forall a b c, at_most a b = true -> at_most b c = true -> at_most a c = true;
  antisymmetric : forall a b, at_most a b = true -> at_most b a = true -> a = b;
  plus_is_max : forall a b, a ⊕ b = if at_most a b then b else a }.
Notation "a ≤ b" := (at_most _ a b = true) (at level 70).

Section BestTrees.
Variable n : nat.
Variable single : bool.
Context {K : scores}.
Variable f : nat -> nat -> K.

(* A tree's score is the total of its arcs' scores. *)
Definition score t := weight f (arcs t).

(* t has the property P, and nothing that has it scores more. *)
Definition best_among (P : list nat -> Prop) t := P t /\ forall other, P other -> score other ≤ score t.

(* [argmax l g] is an item of l at which g is largest. It may break ties in any way.
   Tables.v has an instance of it, [first_best], and one of [scores], [whole_scores]. *)
Definition is_argmax (argmax : list nat -> (nat -> K) -> nat) :=
  forall l g, l <> [] -> In (argmax l g) l /\ forall x, In x l -> g x ≤ g (argmax l g).

(* The back-trace finds the arcs of a complete span: it follows the best outermost child d of the head,
   and the best split r under the arc h → d. *)
Variable argmax : list nat -> (nat -> K) -> nat.
Let C := complete single f n.
Fixpoint trace (depth h e : nat) : list arc :=
  if h =? e then [] else
  match depth with
  | 0 => []
  | S depth =>
    let d := argmax (dependents h e) (fun d => incomplete single f C h d ⊗ C d e) in
    let i := min h d in
    let j := max h d in
    let r := argmax (splits single h d) (fun r => C i r ⊗ C j (r + 1)) in
    (h, d) :: trace depth i r ++ trace depth j (r + 1) ++ trace depth d e
  end.
Definition back_trace := trace n 0 n.

(* Algorithm 3 takes a legal move with the largest β × probability + (1 - β) × reward, which is Eq. 12.
   At β = 0 only the reward is left. If several moves tie, any of them may be taken. *)
Definition chosen_at_beta_zero st m :=
  let R := reward n single f st in
  legal n single st m && forallb (fun other => at_most K (R other) (R m)) (filter (legal n single st) moves).
End BestTrees.

(* The back-trace of Algorithm 2's chart returns a tree that satisfies the constraints, and none that
   satisfies them scores more. This needs only that one of them scores above -∞. With no constraints,
   it is a statement about Algorithm 1. *)
Definition back_trace_finds_a_best_tree : Prop :=
  forall n single (K : scores) (f : nat -> nat -> K) argmax RA FA,
  is_argmax argmax -> within_sentence n RA ->
  let allowed t := tree n single t /\ satisfies RA FA t in
  (exists t, allowed t /\ score f t <> zero) ->
  exists t, same_arcs (back_trace n single (constrained f RA FA) argmax) (arcs t) /\ best_among f allowed t.

(* At β = 0, with the corrected sets and only legal moves, Algorithm 3 takes at most 2n moves.
   It has a move to take while the buffer has a word.
   Once the buffer is empty, the arcs built are a tree, and no tree scores more. *)
Definition beta_zero_finds_a_best_tree : Prop :=
  forall n single (K : scores) (f : nat -> nat -> K) ms st,
  run (chosen_at_beta_zero n single f) initial ms st ->
  length ms <= 2 * n /\
  (front st <= n -> exists m, chosen_at_beta_zero n single f st m = true) /\
  (front st > n -> exists t, same_arcs (built st) (arcs t) /\ best_among f (tree n single) t).


(** * Part 5. The dynamic oracle *)

(* The semiring (max, +) on whole numbers, with None for -∞. The three lines of proof check its laws. *)
Definition max_plus : semiring.
Proof.
  refine {|
    zero := None;
    one := Some 0;
    plus a b := match a, b with Some x, Some y => Some (max x y) | None, c | c, None => c end;
    times a b := match a, b with Some x, Some y => Some (x + y) | _, _ => None end |}.
  split.
  all: repeat intros [? |].
  all: try reflexivity; f_equal; lia.
Defined.

Section Oracle.
Variable n : nat.
Variable single : bool.
Variable gold : list arc.  (* Any distinct arcs. They may cross, hold a cycle, or leave words headless. *)

(* What a cost should be, after Goldberg and Nivre. A tree's loss is the number of gold arcs that it lacks,
   and a state's is the least loss of any tree that can be reached from it. *)
Definition loss t := length (filter (fun a => negb (mem a (arcs t))) gold).
Definition least_loss st (k : nat) :=
  (exists t, reachable n single st t /\ loss t = k) /\
  (forall t, reachable n single st t -> k <= loss t).

(* What the oracle computes. Each gold arc scores 1, and every other arc 0. A move's cost is how far its
   O(n³) reward falls short of the best move's. None is an infinite cost. This is the fast `Oracle.costs`.
   zhou.py's `dynamic_oracle` uses Algorithm 2's reward, which [cubic_reward_is_the_reward] shows equal. *)
Definition gold_scores h d : max_plus := if mem (h, d) gold then Some 1 else Some 0.
Definition oracle_cost st m : option nat :=
  let R m := if permitted n st m then cubic_reward n single gold_scores st m else zero in
  match sum moves R, R m with
  | Some best, Some this => Some (best - this)
  | _, _ => None
  end.
End Oracle.

(* The cost of a legal move is exactly what it adds to the least loss. Any other move's cost is infinite. *)
Definition oracle_cost_is_exact : Prop :=
  forall n single gold st m, NoDup gold -> arises n st -> has_tree n single st ->
  if legal n single st m
  then exists lost cost,
    oracle_cost n single gold st m = Some cost /\
    least_loss n single gold st lost /\
    least_loss n single gold (after st m) (lost + cost)
  else oracle_cost n single gold st m = None.


(** * Part 6. Yamada's system, and Duan, Zhao and Xu's n-phase model *)

Module Yamada.
(* The parser makes passes from left to right over a list of subtrees, until one subtree is left. It looks at
   one pair of neighbours at a time. Left makes the left one the head of the other, Right makes the right one
   the head, and Shift moves on.

   A pass that attaches nothing ends its phase. After the last phase, Yamada and Matsumoto would stop with a
   forest. refparse returns to a pair, where it must attach. It picks the likeliest; here it may pick any. *)
Inductive action := Shift | Left | Right | ReturnTo (pair : nat).
Inductive pass := NothingAttached | HasAttached | MustReturn | MustAttach.

Record state := State {
  nodes : list nat;  (* the head word of each subtree, in order *)
  built : list arc;
  phase : nat;
  focus : nat;  (* the pair is the nodes at focus and focus + 1, counted from 0 *)
  this_pass : pass }.

Definition initial n := State (range 1 (n + 1)) [] 0 0 NothingAttached.
Definition left_node st := nth (focus st) (nodes st) 0.
Definition right_node st := nth (focus st + 1) (nodes st) 0.
Definition has_pair st k := k + 1 <? length (nodes st).

(* One subtree is left. Hung from ROOT, it has the arcs of t. *)
Definition ends_in st t := exists r, nodes st = [r] /\ same_arcs ((0, r) :: built st) (arcs t).

Section Phases.
(* The phases are 0..last_phase, and Yamada's own system has just phase 0. In the n-phase model, a hard pair
   of words may not be attached before a later phase. Every pair may be attached in the last. *)
Variable last_phase : nat.
Variable is_put_off : nat -> nat -> nat -> bool.  (* in this phase, for this left word and this right word *)

Definition may_attach st :=
  (phase st =? last_phase) || negb (is_put_off (phase st) (left_node st) (right_node st)).

Definition legal st a :=
  match this_pass st, a with
  | MustReturn, ReturnTo k => has_pair st k
  | MustReturn, _ | _, ReturnTo _ | MustAttach, Shift => false
  | _, Shift => has_pair st (focus st)
  | _, (Left | Right) => has_pair st (focus st) && may_attach st
  end.

(* The head takes the place of the pair, and the focus stays on it. *)
Definition attach st (head dependent : nat) :=
  let merged := firstn (focus st) (nodes st) ++ head :: skipn (focus st + 2) (nodes st) in
  State merged ((head, dependent) :: built st) (phase st) (focus st) HasAttached.

(* If no pair is left in this pass, the next begins. *)
Definition go_on st :=
  if has_pair st (focus st) then st else
  match this_pass st with
  | HasAttached => State (nodes st) (built st) (phase st) 0 NothingAttached
  | _ =>
    if phase st <? last_phase
    then State (nodes st) (built st) (phase st + 1) 0 NothingAttached
    else State (nodes st) (built st) (phase st) 0 MustReturn
  end.

Definition after st a :=
  match a with
  | Shift => go_on (State (nodes st) (built st) (phase st) (focus st + 1) (this_pass st))
  | Left => go_on (attach st (left_node st) (right_node st))
  | Right => go_on (attach st (right_node st) (left_node st))
  | ReturnTo k => State (nodes st) (built st) (phase st) k MustAttach
  end.

(* [run st actions last]: these legal actions lead from st to last. *)
Inductive run : state -> list action -> state -> Prop :=
| stop st : run st [] st
| step st a actions last :
    legal st a = true -> run (after st a) actions last -> run st (a :: actions) last.
End Phases.
End Yamada.

(* Every run stops within n (2n + last_phase) actions, and only at a projective tree with a single root.
   Every such tree is built by some run, and even by one that never has to return to a pair. *)
Definition yamada_builds_the_projective_trees : Prop :=
  forall n last_phase is_put_off, n >= 1 ->
  let legal := Yamada.legal last_phase is_put_off in
  let leads_to := Yamada.run last_phase is_put_off (Yamada.initial n) in
  (forall actions st, leads_to actions st ->
     length actions <= n * (2 * n + last_phase) /\
     ((forall a, legal st a = false) -> exists t, tree n true t /\ Yamada.ends_in st t)) /\
  (forall t, tree n true t ->
     exists actions st, leads_to actions st /\ Yamada.ends_in st t /\
     forall k, ~ In (Yamada.ReturnTo k) actions).
