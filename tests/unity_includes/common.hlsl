// Stand-ins for what both of Unity's pipelines declare. The test sets every test_ uniform.
float4 test_model[4], test_normal_matrix[4], test_view[4], test_projection[4];
float4 test_ambient, test_shadow_plane;
float4 _Time, _ScreenParams, unity_OrthoParams, unity_WorldTransformParams;
float3 _WorldSpaceCameraPos;

#define TEST_MATRIX(rows) float4x4(rows[0], rows[1], rows[2], rows[3])
#define UNITY_MATRIX_M TEST_MATRIX(test_model)
#define UNITY_MATRIX_V TEST_MATRIX(test_view)
#define UNITY_MATRIX_P TEST_MATRIX(test_projection)
#define UNITY_MATRIX_VP mul(UNITY_MATRIX_P, UNITY_MATRIX_V)
#define UNITY_VERTEX_INPUT_INSTANCE_ID
#define UNITY_VERTEX_OUTPUT_STEREO
#define UNITY_SETUP_INSTANCE_ID(v)
#define UNITY_TRANSFER_INSTANCE_ID(v, o)
#define UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o)
#define UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i)

float3 TestNormal(float3 n) { return normalize(mul((float3x3)TEST_MATRIX(test_normal_matrix), n)); }

// Brighter above than below, like a sky. Its mean is test_ambient.
float3 TestAmbient(float3 n) { return test_ambient.rgb * (1.0 + 0.5 * n.y); }

// All that is behind one plane is in shadow.
float TestShadow(float3 p) { return dot(float4(p, 1.0), test_shadow_plane) >= 0.0 ? 1.0 : 0.0; }

// A texture that was imported as a normal map has X in alpha, and no Z.
float3 UnpackNormal(float4 texel)
{
    float2 xy = texel.ag * 2.0 - 1.0;
    return float3(xy, sqrt(saturate(1.0 - dot(xy, xy))));
}
