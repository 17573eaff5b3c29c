// pow(max(x, 0), y), with pow(0, 0) = 1. The built-in leaves both cases undefined.
float ts_pow(float x, float y)
{
    return y == 0.0 ? 1.0 : pow(max(x, 0.0), y);
}

// The remainder with the sign of y, even where the quotient is rounded across a whole number.
float ts_mod(float x, float y)
{
    float r = x - y * floor(x / y);
    return r * sign(y) < 0.0 ? r + y : (abs(r) >= abs(y) ? r - y : r);
}

// The angle of (x, y), which is 0 at the origin and blind to the sign of zero.
float ts_atan2(float y, float x)
{
    return y == 0.0 ? (x < 0.0 ? 3.14159265 : 0.0) : atan2(y, x);
}

// smoothstep, whose edges may be reversed. Equal edges make a step.
float ts_smoothstep(float low, float high, float x)
{
    float t = low == high ? step(low, x) : clamp((x - low) / (high - low), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

float ts_select(float condition, float a, float b)
{
    return condition != 0.0 ? a : b;
}

// A unit vector from one of any length. Zero stays zero.
float3 ts_normalize(float3 v)
{
    float longest = max(abs(v.x), max(abs(v.y), abs(v.z)));
    return longest > 0.0 ? normalize(v / longest) : v;
}

// The unit vector between two others. It is zero where they are opposite, but for rounding.
float3 ts_bisector(float3 a, float3 b)
{
    float3 sum = a + b;
    return dot(sum, sum) < 1e-12 ? float3(0.0, 0.0, 0.0) : normalize(sum);
}

// Smith 1978. The hue is in turns, and wraps.
float3 ts_hsv_to_rgb(float3 hsv)
{
    float3 wave = abs(frac(hsv.x + float3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0);
    return hsv.z * (1.0 - hsv.y * clamp(2.0 - wave, 0.0, 1.0));
}

// IEC 61966-2-1, continued below 0 and above 1.
float ts_srgb_to_linear(float x)
{
    return x <= 0.04045 ? x / 12.92 : pow(abs(x + 0.055) / 1.055, 2.4);
}

// IEC 61966-2-1, continued below 0 and above 1.
float ts_linear_to_srgb(float x)
{
    return x <= 0.0031308 ? x * 12.92 : 1.055 * pow(abs(x), 1.0 / 2.4) - 0.055;
}
