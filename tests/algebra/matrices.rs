use ambidex::prelude::*;
use glam::*;

cases![mat2, mat3, mat4, dmat2, dmat3, dmat4, quat, dquat];

/// `$usual` is how the type agrees with glam where the order of operations matters.
macro_rules! matrix {
    ($name:ident: $type:ident $column:ident $part:ty, $len:literal, $usual:ident, |$a:ident, $v:ident, $s:ident| $($more:tt)*) => {
        table! { $name: $part, |input| {
                let columns = |of: usize| std::array::from_fn(|x| std::array::from_fn(|y| input[of][x * $len + y]));
                let [$a, b] = [0, 1].map(|of| $type::from_cols_array_2d(&columns(of)));
                let ($v, $s) = ($column::from_slice(&input[2]), input[2][15]);
            }
            Exact [
                $a + b, $a - b, -$a, $a * $s, $s * $a, $a / $s, $a == b, $type::from_diagonal($v), $a.col(1), $a.row(1),
                $a.y_axis, $a.transpose(), $type::IDENTITY, { let mut x = $a; x += b; x *= $s; x.x_axis.y = $s; x },
            ]
            $usual [$a * b, $a * $v, { let mut x = $a; x *= b; x }, $a.determinant(), ($a + $type::IDENTITY * 9.0).inverse(),]
            $($more)*
        }
    };
}

macro_rules! family {
    ($part:ty, $simd:ident: $mat2:ident $Mat2:ident, $mat3:ident $Mat3:ident, $mat4:ident $Mat4:ident, $quat:ident $Quat:ident,
        $Vec2:ident $Vec3:ident $Vec4:ident
    ) => {
        matrix! { $mat2: $Mat2 $Vec2 $part, 2, $simd, |a, v, s|
            $simd [$Mat2::from_cols(v, -v), a.mul_vec2(v),]
            Close [$Mat2::from_angle(s),]
        }
        matrix! { $mat3: $Mat3 $Vec3 $part, 3, Exact, |a, v, s|
            Exact [$Mat3::from_cols(v, -v, v * s), a.mul_vec3(v), $Mat3::from_quat($Quat::from_xyzw(v.x, v.y, v.z, s)),]
        }
        matrix! { $mat4: $Mat4 $Vec4 $part, 4, $simd, |a, v, s|
            Exact [
                $Mat4::from_cols(v, -v, v * s, v + s), $Mat4::from_translation(v.truncate()), $Mat4::from_scale(v.truncate()),
                $Mat4::from_quat($Quat::from_array(v.to_array())),
            ]
            $simd [a.mul_vec4(v), a.transform_vector3(v.truncate()), a.transform_point3(v.truncate()), a.project_point3(v.truncate()),]
        }
        table! { $quat: $part, |input| {
                let [a, b] = [0, 1].map(|of| $Quat::from_xyzw(input[of][0], input[of][1], input[of][2], input[of][3]));
                let (v, s) = ($Vec3::from_slice(&input[2]), input[2][15]);
            }
            Exact [a + b, a - b, -a, a * s, a / s, a == b, a.to_array(), a.xyz(), a.conjugate(), a.inverse(), $Quat::IDENTITY,]
            $simd [
                a * b, a * v, a.mul_quat(b), a.mul_vec3(v), a.dot(b), a.length(), a.length_squared(), a.normalize(), a.lerp(b, s),
                { let mut x = a; x *= b; x },
            ]
            Close [
                $Quat::from_axis_angle(v.normalize(), s), $Quat::from_rotation_x(s), $Quat::from_rotation_y(s),
                $Quat::from_rotation_z(s),
            ]
        }
    };
}

family!(f32, Portable: mat2 Mat2, mat3 Mat3, mat4 Mat4, quat Quat, Vec2 Vec3 Vec4);
family!(f64, Exact: dmat2 DMat2, dmat3 DMat3, dmat4 DMat4, dquat DQuat, DVec2 DVec3 DVec4);
