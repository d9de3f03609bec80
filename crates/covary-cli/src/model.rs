//! The choice of dependence model.

use std::path::PathBuf;

use covary::DependenceModel;

use crate::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct ModelArgs {
    /// A model that `covary teach` or `covary train` made [default: the one built in]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

impl ModelArgs {
    pub fn load(&self) -> Result<DependenceModel, Failure> {
        Ok(self.model.as_ref().map(DependenceModel::load).transpose()?.unwrap_or_default())
    }
}
