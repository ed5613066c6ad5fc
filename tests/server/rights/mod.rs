//! Users, rights, and who may reach the server.

mod access;
mod faults;
mod secrecy;
