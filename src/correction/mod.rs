//! The paper's correction of missed reports, equations 1 to 4.
