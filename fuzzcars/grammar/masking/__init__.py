"""From plain BNF to the grammar that llguidance computes token masks from. masks.py runs that grammar."""
