// Representation, which tells Tenon how to pass a class that it cannot look into.
#pragma once

namespace tenon {

// Specialise this to let a class of your own, or of a library, pass between binaries and be carried
// through reloads. It then travels as the type that pack() returns, which may be any that can pass:
//
//     template <> struct tenon::Representation<Eigen::Vector2d> {
//         static std::array<double, 2> pack(const Eigen::Vector2d& v) { return {v.x(), v.y()}; }
//         static Eigen::Vector2d unpack(std::array<double, 2> a) { return {a[0], a[1]}; }
//     };
//
// The class needs a default constructor. Either function may throw.
template <class T> struct Representation;

} // namespace tenon
